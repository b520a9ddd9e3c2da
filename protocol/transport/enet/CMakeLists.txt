throng_library(throng_enet
  SOURCES enet_datagram.cpp enet_outbox.cpp enet_resends.cpp enet_transport.cpp
  PUBLIC throng_common Throng::ENet)

# The rest replaces functions of ENet's, so it is for the programs and never for libthrong.
if(NOT THRONG_BUILD_SERVER)
  return()
endif()

throng_library(throng_udp_port SOURCES batched_sockets.cpp udp_port.cpp PUBLIC throng_enet PRIVATE ${CMAKE_DL_LIBS})

# An object library, because nothing refers to it by name: a linker would leave it out of an archive.
add_library(throng_enet_clock OBJECT enet_clock.cpp)
target_link_libraries(throng_enet_clock PUBLIC Throng::ENet)
