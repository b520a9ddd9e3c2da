add_executable(throng_floor EXCLUDE_FROM_ALL floor.cpp)
target_link_libraries(throng_floor PRIVATE throng_sealing PkgConfig::Sodium Threads::Threads)
