# What the commands share with the tests.
throng_library(throng_harness
  SOURCES harness/harness.cpp harness/rate_meter.cpp harness/replica_checker.cpp harness/simulated_broker.cpp
          harness/simulated_cluster.cpp
  PUBLIC throng_client throng_cluster throng_simulated_network)

add_executable(throng
  check.cpp init.cpp main.cpp replay.cpp report.cpp token.cpp
  animation/bake.cpp animation/clip.cpp animation/clip_curve.cpp animation/timeline.cpp
  bench/bench.cpp bench/bench_scene.cpp
  bots/bot.cpp bots/bots.cpp
  console/ability_console.cpp console/console.cpp console/json_value.cpp console/montage_console.cpp
  console/terminal_client.cpp console/watcher.cpp)
throng_embed(throng StarterFiles starter throng.toml game/game.toml game/game.lua game/player.lua)
target_compile_definitions(throng PRIVATE THRONG_VERSION="${PROJECT_VERSION}")
target_link_libraries(throng PRIVATE throng_harness throng_key_ring throng_crowd throng_meshes throng_recording throng_text_file throng_udp_port throng_json
                                     throng_allocator CLI11::CLI11 fmt::fmt spdlog::spdlog PkgConfig::TinyGLTF glm::glm)

# CLI11 takes long to compile, and this file seldom needs to be.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
