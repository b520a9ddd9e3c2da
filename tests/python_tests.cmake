# The tests that drive the real programs from outside, and what they need built.

# Debian's own Python, which sees its packages.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)

add_executable(throng_minimal ${PROJECT_SOURCE_DIR}/client/examples/minimal.c)
set_target_properties(throng_minimal PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
target_link_libraries(throng_minimal PRIVATE Throng::Client)

# It sees only the released headers, and loads today's library.
add_executable(throng_release_1_player golden/release-1/player.cpp)
target_include_directories(throng_release_1_player BEFORE PRIVATE golden/release-1/include)
target_link_libraries(throng_release_1_player PRIVATE Throng::Client)

# Each method of each file is a test, named by its words.
function(throng_system_tests label)
  foreach(file ${ARGN})
    cmake_path(GET file PARENT_PATH folder)
    cmake_path(GET file STEM module)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(STRINGS ${file} methods REGEX "^    def test_")
    list(TRANSFORM methods REPLACE ".*def test_(.*)\\(.*" "\\1")
    foreach(method ${methods})
      string(REPLACE "_" " " name ${method})
      add_test(NAME ${name} COMMAND ${SYSTEM_PYTHON} -B -m unittest ${module}.Tests.test_${method}
               WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
      set_tests_properties(${name} PROPERTIES
        LABELS ${label}
        ENVIRONMENT "BUILD_FOLDER=${PROJECT_BINARY_DIR};PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support"
        SKIP_REGULAR_EXPRESSION "OK \\(skipped")
    endforeach()
  endforeach()
endfunction()

throng_system_tests(threaded server/admin/test_admin.py server/admin/test_admin_access.py
  server/backend/test_agones.py server/backend/test_backend.py server/cluster/test_cluster.py
  server/net/test_resume.py server/net/test_websocket.py
  server/daemon/test_tuning.py server/recording/test_replay.py)
throng_system_tests(simulated tools/testing/test_game_tests.py)

# These load the library into other programs, need the server at its full speed, or limit its address space.
if(NOT THRONG_SANITIZE)
  throng_system_tests(outside client/examples/test_examples.py cmake/test_install.py docker/test_container.py
    golden/test_release_1.py platforms/test_c.py platforms/test_coverage.py
    protocol/test_protocol.py server/cluster/test_through_edges.py
    server/admin/test_inspector.py server/admin/test_inspector_truth.py server/config/test_files.py
    tools/animation/test_timeline_editor.py tools/schemas/test_schemas.py)
  # It builds everything again, with what processor time the other tests leave.
  set_tests_properties("a build from a git URL installs and a project can fetch the library alone" PROPERTIES TIMEOUT 1800)
endif()
