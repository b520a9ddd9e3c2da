# What the commands share with the tests.
throng_library(throng_rig
  SOURCES rate_meter.cpp referee.cpp rig.cpp
  PUBLIC throng_client throng_server throng_simulated_network)

add_executable(throng ability_console.cpp bake.cpp bench.cpp bench_scene.cpp bot.cpp bots.cpp check.cpp clip.cpp clip_curve.cpp
                      console.cpp gltf_file.cpp init.cpp json_value.cpp main.cpp montage_console.cpp replay.cpp report.cpp terminal_client.cpp
                      timeline.cpp token.cpp watcher.cpp)
throng_embed(throng StarterFiles starter throng.toml game/game.toml game/game.lua game/player.lua)
target_compile_definitions(throng PRIVATE THRONG_VERSION="${PROJECT_VERSION}")
target_link_libraries(throng PRIVATE throng_rig throng_key_ring throng_crowd throng_recording throng_text_file throng_udp_port throng_json
                                     throng_allocator CLI11::CLI11 fmt::fmt spdlog::spdlog PkgConfig::TinyGLTF glm::glm)
