cmake_minimum_required(VERSION 3.25)
project(Throng VERSION 1.0.0 LANGUAGES CXX DESCRIPTION "A game server for ten thousand players in one place")

if(PROJECT_IS_TOP_LEVEL AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(builds_server ON)
endif()
option(THRONG_BUILD_SERVER "Build throngd and throng as well as libthrong; they need Linux" ${builds_server})
option(THRONG_BUILD_TESTS "Build the tests" OFF)
option(THRONG_WERROR "Treat warnings as errors" OFF)
set(THRONG_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(common)
add_subdirectory(protocol)
add_subdirectory(client)

if(THRONG_BUILD_SERVER)
  add_subdirectory(server)
  add_subdirectory(tools)
  add_subdirectory(benchmarks)
endif()

if(THRONG_BUILD_TESTS)
  enable_language(C)
  add_subdirectory(tests/platforms)
endif()

if(THRONG_BUILD_SERVER AND THRONG_BUILD_TESTS AND NOT CMAKE_CROSSCOMPILING)
  enable_testing()
  add_subdirectory(tests)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT EMSCRIPTEN)
  include(cmake/install.cmake)
endif()
