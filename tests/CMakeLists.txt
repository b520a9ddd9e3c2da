find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)
include(Catch)

add_library(throng_test_options INTERFACE)
target_link_libraries(throng_test_options INTERFACE
  throng_harness throng_key_ring throng_crowd throng_udp_port throng_websocket Catch2::Catch2 rapidcheck
  nlohmann_json::nlohmann_json spdlog::spdlog)
target_compile_definitions(throng_test_options INTERFACE
  THRONG_SOURCE_DIR="${PROJECT_SOURCE_DIR}" THRONG_BINARY_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
# A test's own code runs once, so optimising it costs more than it saves.
target_compile_options(throng_test_options INTERFACE -O0 -fPIC)

add_library(throng_test_headers OBJECT support/scratch_folder.cpp)
target_link_libraries(throng_test_headers PUBLIC throng_test_options)
target_precompile_headers(throng_test_headers PRIVATE support/catch.h support/stage.h <filesystem> <fstream> <deque> <set>)
# ccache would key a new precompiled header by the old one that it finds beside it, and hand out a stale one.
set_target_properties(throng_test_headers PROPERTIES CXX_COMPILER_LAUNCHER "")

add_library(throng_test_main OBJECT support/main.cpp)
target_link_libraries(throng_test_main PUBLIC throng_test_options)

add_library(throng_test_support STATIC support/stage.cpp)
target_link_libraries(throng_test_support PUBLIC throng_test_options)
target_precompile_headers(throng_test_support REUSE_FROM throng_test_headers)

# A sanitizer makes a test ten times slower, and a long statistical one reaches no code that the others do not.
set(wanted_tests "*")
set(seeds_with_edges 40)
if(THRONG_SANITIZE)
  set(wanted_tests "~[long]")
  set(seeds_with_edges 10)
endif()

function(throng_tests name label)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_link_libraries(${name} PRIVATE throng_test_support throng_test_headers throng_test_main)
  target_precompile_headers(${name} REUSE_FROM throng_test_headers)
  throng_link_optimised_first(${name} client)
  catch_discover_tests(${name} TEST_SPEC "${wanted_tests}" PROPERTIES LABELS ${label})
endfunction()

# The tests of those files that use the stage, once more with edges between the world and its clients.
function(throng_tests_through_edges name)
  set(specs "")
  foreach(file ${ARGN})
    file(STRINGS ${file} stages REGEX "[sS]tage" LIMIT_COUNT 1)
    cmake_path(GET file STEM stem)
    if(stages AND NOT file MATCHES "/cluster/")
      string(APPEND specs "[#${stem}]~[whole],")
    endif()
  endforeach()
  catch_discover_tests(${name} TEST_SPEC "${specs}" TEST_SUFFIX " through edges" TEST_LIST ${name}_edges
                       PROPERTIES LABELS edges ENVIRONMENT THRONG_TEST_EDGES=1)
endfunction()

# A test lies in the folder of what it tests, and the end of its name says how it runs.

# In one thread, on virtual time.
file(GLOB_RECURSE simulated_tests CONFIGURE_DEPENDS *_test.cpp)
list(FILTER simulated_tests EXCLUDE REGEX "_(link|e2e)_test.cpp$")
throng_tests(throng_tests simulated ${simulated_tests})
target_link_libraries(throng_tests PRIVATE throng_fuzz_targets)

# The same, over real ENet. An object library, because nothing refers by name to the functions that it replaces.
add_library(throng_enet_network OBJECT support/enet_network.cpp)
target_link_libraries(throng_enet_network PUBLIC throng_client throng_udp_port)
file(GLOB_RECURSE link_tests CONFIGURE_DEPENDS *_link_test.cpp)
throng_tests(throng_link_tests simulated ${link_tests})
target_link_libraries(throng_link_tests PRIVATE throng_enet_network)

if(NOT THRONG_SANITIZE)
  throng_tests_through_edges(throng_tests ${simulated_tests})
  throng_tests_through_edges(throng_link_tests ${link_tests})
endif()

# Over loopback, and against the real binaries.
file(GLOB_RECURSE threaded_tests CONFIGURE_DEPENDS *_e2e_test.cpp)
throng_tests(throng_e2e_tests threaded ${threaded_tests} support/process.cpp support/udp_relay.cpp)
target_link_libraries(throng_e2e_tests PRIVATE throng_enet_clock throng_recording Throng::Client)
add_dependencies(throng_e2e_tests throngd throng throng_age throng_floor throng_levels)

add_test(NAME "A scripted fight gives the pinned hash" COMMAND throng_fight)

add_executable(throng_simulation simulation/cluster_faults.cpp simulation/guest.cpp simulation/main.cpp simulation/promise_checker.cpp)
target_compile_definitions(throng_simulation PRIVATE THRONG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(throng_simulation PRIVATE throng_harness throng_config throng_enet_network spdlog::spdlog)
add_test(NAME "The whole system keeps its promises through faults" COMMAND throng_simulation 1 40)
add_test(NAME "A world with edges keeps the same promises" COMMAND throng_simulation 1 ${seeds_with_edges} edges)
add_test(NAME "A client that was away while edges were replaced soon finds one" COMMAND throng_simulation 3660 1 edges)
add_test(NAME "A client whose edge dies finds one that was cut off and is back" COMMAND throng_simulation 3802 1 edges)
add_test(NAME "A client that lags and then loses its link is not dropped as too slow" COMMAND throng_simulation 110 1 edges)
add_test(NAME "A client that is dropped during its download learns why" COMMAND throng_simulation 6130 1)

throng_library(throng_fuzz_targets
  SOURCES fuzz/cluster_target.cpp fuzz/file_targets.cpp fuzz/websocket_target.cpp fuzz/wire_targets.cpp
  PRIVATE throng_beast throng_harness throng_key_ring throng_crowd Throng::Zstd)
target_compile_definitions(throng_fuzz_targets PRIVATE THRONG_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(THRONG_SANITIZE MATCHES fuzzer)
  add_executable(throng_fuzz fuzz/main.cpp support/scratch_folder.cpp)
  target_link_libraries(throng_fuzz PRIVATE throng_fuzz_targets spdlog::spdlog -fsanitize=fuzzer)
endif()

include(python_tests.cmake)
