add_subdirectory(frame)
add_subdirectory(world)
add_subdirectory(gameplay)
add_subdirectory(scripting)
add_subdirectory(replication)
add_subdirectory(net)
add_subdirectory(config)
add_subdirectory(crowd)

throng_library(throng_server SOURCES server.cpp PUBLIC throng_scripting throng_net)

throng_library(throng_key_ring SOURCES key_ring.cpp PUBLIC throng_config throng_net)

add_executable(throngd daemon.cpp main.cpp tick_thread.cpp)
target_include_directories(throngd SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_compile_definitions(throngd PRIVATE THRONG_VERSION="${PROJECT_VERSION}")
target_link_libraries(throngd PRIVATE throng_server throng_key_ring throng_crowd throng_udp_port throng_enet_clock
                                      throng_allocator spdlog::spdlog CLI11::CLI11)
