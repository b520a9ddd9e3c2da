cmake_minimum_required(VERSION 3.25)
project(Throng VERSION 0.1.0 LANGUAGES CXX)

option(THRONG_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(THRONG_WERROR "Treat warnings as errors" OFF)
set(THRONG_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(common)
add_subdirectory(protocol)
add_subdirectory(client)
add_subdirectory(server)
add_subdirectory(tools)
if(THRONG_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
