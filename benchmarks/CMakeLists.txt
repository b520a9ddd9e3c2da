add_executable(throng_floor EXCLUDE_FROM_ALL floor.cpp)
target_link_libraries(throng_floor PRIVATE throng_sealing Throng::Sodium Threads::Threads)

add_executable(throng_levels EXCLUDE_FROM_ALL levels.cpp)
target_link_libraries(throng_levels PRIVATE throng_harness throng_config throng_allocator nlohmann_json::nlohmann_json)
add_executable(throng_age EXCLUDE_FROM_ALL age.cpp)
target_link_libraries(throng_age PRIVATE throng_client throng_enet_clock)
