throng_library(throng_net
  SOURCES doorkeeper.cpp join_queue.cpp shard.cpp token.cpp
  PUBLIC throng_replication throng_sealing
  PRIVATE PkgConfig::Sodium throng_json spdlog::spdlog)
throng_library(throng_udp_port SOURCES batched_sockets.cpp udp_port.cpp PUBLIC throng_enet PRIVATE ${CMAKE_DL_LIBS})

# An object library, because nothing refers to it by name: a linker would leave it out of an archive.
add_library(throng_enet_clock OBJECT enet_clock.cpp)
target_link_libraries(throng_enet_clock PUBLIC PkgConfig::ENet)
