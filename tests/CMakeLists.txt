find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)
include(Catch)

add_library(throng_test_options INTERFACE)
target_link_libraries(throng_test_options INTERFACE
  throng_rig throng_config throng_text_file throng_crowd throng_udp_port Catch2::Catch2 rapidcheck
  nlohmann_json::nlohmann_json spdlog::spdlog)
target_compile_definitions(throng_test_options INTERFACE
  THRONG_SOURCE_DIR="${PROJECT_SOURCE_DIR}" THRONG_BINARY_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
# A test's own code runs once, so optimising it costs more than it saves.
target_compile_options(throng_test_options INTERFACE -O0 -fPIC)

add_library(throng_test_headers OBJECT support/scratch_folder.cpp)
target_link_libraries(throng_test_headers PUBLIC throng_test_options)
target_precompile_headers(throng_test_headers PRIVATE support/catch.h support/stage.h <filesystem> <fstream> <deque> <set>)

add_library(throng_test_main OBJECT support/main.cpp)
target_link_libraries(throng_test_main PUBLIC throng_test_options)

add_library(throng_test_support STATIC support/stage.cpp)
target_link_libraries(throng_test_support PUBLIC throng_test_options)
target_precompile_headers(throng_test_support REUSE_FROM throng_test_headers)

function(throng_tests name label)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_link_libraries(${name} PRIVATE throng_test_support throng_test_headers throng_test_main)
  target_precompile_headers(${name} REUSE_FROM throng_test_headers)
  catch_discover_tests(${name} PROPERTIES LABELS ${label})
endfunction()

# In one thread, on virtual time.
throng_tests(throng_tests simulated
  client/client_test.cpp
  client/interpolation_test.cpp
  client/montages_test.cpp
  client/prediction_test.cpp
  client/reconciliation_test.cpp
  common/movement_test.cpp
  common/rules_test.cpp
  common/values_test.cpp
  fuzz/targets_test.cpp
  protocol/coding_test.cpp
  protocol/golden_test.cpp
  protocol/messages_test.cpp
  protocol/sealing_test.cpp
  server/config/game_loader_test.cpp
  server/config/live_settings_test.cpp
  server/config/montage_reader_test.cpp
  server/config/settings_test.cpp
  server/crowd/workload_test.cpp
  server/gameplay/abilities_test.cpp
  server/gameplay/calls_test.cpp
  server/gameplay/effects_test.cpp
  server/gameplay/lifecycle_test.cpp
  server/gameplay/melee_test.cpp
  server/gameplay/owner_movers_test.cpp
  server/gameplay/owner_writes_test.cpp
  server/gameplay/pawn_test.cpp
  server/gameplay/validation_test.cpp
  server/net/admission_test.cpp
  server/net/limits_test.cpp
  server/net/shard_test.cpp
  server/replication/convergence_test.cpp
  server/replication/levels_test.cpp
  server/replication/ranker_test.cpp
  server/replication/relevancy_test.cpp
  server/replication/sample_test.cpp
  server/replication/traffic_test.cpp
  server/scripting/ability_scripts_test.cpp
  server/scripting/api_test.cpp
  server/scripting/arena_test.cpp
  server/scripting/duel_test.cpp
  server/scripting/montage_scripts_test.cpp
  server/scripting/requests_test.cpp
  server/scripting/sandbox_test.cpp
  server/threads/wake_schedule_test.cpp
  server/world/properties_test.cpp
  server/world/streamed_test.cpp)

target_link_libraries(throng_tests PRIVATE throng_fuzz_targets)

# Over loopback, and against the real binaries.
throng_tests(throng_e2e_tests threaded
  e2e/auth_test.cpp
  e2e/c_api_test.cpp
  e2e/daemon_test.cpp
  e2e/enet_test.cpp
  e2e/montage_tools_test.cpp
  e2e/scripting_test.cpp
  e2e/tool_test.cpp
  support/process.cpp
  support/udp_relay.cpp)
target_link_libraries(throng_e2e_tests PRIVATE throng_enet_clock Throng::Client)
add_dependencies(throng_e2e_tests throngd throng throng_floor)

add_executable(throng_fight determinism/fight.cpp)
target_link_libraries(throng_fight PRIVATE throng_common)
add_test(NAME "A scripted fight gives the pinned hash" COMMAND throng_fight)

add_executable(throng_simulation simulation/main.cpp simulation/witness.cpp)
target_compile_definitions(throng_simulation PRIVATE THRONG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(throng_simulation PRIVATE throng_rig throng_config spdlog::spdlog)
add_test(NAME "The whole system keeps its promises through faults" COMMAND throng_simulation 1 40)

throng_library(throng_fuzz_targets
  SOURCES fuzz/file_targets.cpp fuzz/wire_targets.cpp
  PRIVATE throng_rig throng_config throng_text_file throng_crowd)
target_compile_definitions(throng_fuzz_targets PRIVATE THRONG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(THRONG_SANITIZE MATCHES fuzzer)
  add_executable(throng_fuzz fuzz/main.cpp support/scratch_folder.cpp)
  target_link_libraries(throng_fuzz PRIVATE throng_fuzz_targets spdlog::spdlog -fsanitize=fuzzer)
endif()

add_subdirectory(system)
