# What the commands share with the tests.
throng_library(throng_harness
  SOURCES harness/harness.cpp harness/rate_meter.cpp harness/replica_checker.cpp harness/simulated_broker.cpp
          harness/simulated_cluster.cpp
  PUBLIC throng_client throng_cluster throng_simulated_network)

add_executable(throng
  check.cpp init.cpp main.cpp replay.cpp report.cpp token.cpp
  animation/bake.cpp animation/clip.cpp animation/clip_curve.cpp animation/montage_edits.cpp animation/montage_files.cpp
  animation/montage_preview.cpp animation/timeline.cpp animation/timeline_editor.cpp
  bench/bench.cpp bench/bench_scene.cpp
  bots/bot.cpp bots/bots.cpp
  console/ability_console.cpp console/console.cpp console/json_value.cpp console/montage_console.cpp
  console/terminal_client.cpp console/watcher.cpp
  schemas/game_schema.cpp schemas/settings_schema.cpp
  testing/player_api.cpp testing/test.cpp testing/test_api.cpp testing/test_results.cpp testing/test_run.cpp)
file(GLOB_RECURSE template_files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/templates CONFIGURE_DEPENDS templates/*.toml templates/*.lua)
throng_embed(throng TemplateFiles templates ${template_files})
throng_embed(throng EditorFiles animation/editor index.html style.css timeline.js tracks.js stage.js fields.js page.js)
throng_embed(throng SampleGame schemas sample.toml)
throng_embed(throng TestLibrary testing library.lua)
target_compile_definitions(throng PRIVATE THRONG_VERSION="${PROJECT_VERSION}")
target_link_libraries(throng PRIVATE throng_harness throng_key_ring throng_crowd throng_meshes throng_recording throng_text_file throng_udp_port throng_json
                                     throng_http throng_allocator PkgConfig::Lua CLI11::CLI11 fmt::fmt spdlog::spdlog PkgConfig::TinyGLTF glm::glm)

# CLI11 takes long to compile, and this file seldom needs to be.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
