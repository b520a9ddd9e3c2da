# What the commands share with the tests.
throng_library(throng_rig
  SOURCES rate_meter.cpp referee.cpp rig.cpp
  PUBLIC throng_client throng_server throng_simulated_network)

add_executable(throng ability_console.cpp bake.cpp bench.cpp bench_scene.cpp bot.cpp bots.cpp check.cpp clip.cpp clip_curve.cpp
                      console.cpp json_value.cpp main.cpp montage_console.cpp report.cpp terminal_client.cpp
                      timeline.cpp token.cpp watcher.cpp)
target_compile_definitions(throng PRIVATE THRONG_VERSION="${PROJECT_VERSION}")
target_link_libraries(throng PRIVATE throng_rig throng_key_ring throng_crowd throng_text_file throng_udp_port throng_allocator
                                     CLI11::CLI11 fmt::fmt
                                     nlohmann_json::nlohmann_json spdlog::spdlog PkgConfig::TinyGLTF glm::glm)
