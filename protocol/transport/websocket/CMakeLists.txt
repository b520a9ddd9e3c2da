throng_library(throng_websocket SOURCES bundles.cpp websocket_transport.cpp PUBLIC throng_common)

if(NOT THRONG_BUILD_SERVER)
  return()
endif()

throng_library(throng_websocket_access SOURCES websocket_access.cpp PUBLIC throng_common)
throng_library(throng_beast
  SOURCES beast_socket.cpp beast_transport.cpp tls_identity.cpp websocket_dialer.cpp websocket_port.cpp
  PUBLIC throng_websocket throng_websocket_access
  PRIVATE OpenSSL::SSL Threads::Threads)
