add_executable(throngd allocator.cpp daemon.cpp edge_daemon.cpp game_watch.cpp lifetime.cpp logging.cpp main.cpp ports.cpp server_daemon.cpp supervisor.cpp)
target_compile_definitions(throngd PRIVATE THRONG_VERSION="${PROJECT_VERSION}")
target_link_libraries(throngd PRIVATE throng_admin throng_backend throng_key_ring throng_udp_port throng_enet_clock throng_allocator
                                      throng_asio spdlog::spdlog CLI11::CLI11)

# CLI11 takes long to compile, and this file seldom needs to be.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
