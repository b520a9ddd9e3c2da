# A game's own project, which finds an installed Throng or fetches one.
cmake_minimum_required(VERSION 3.25)
project(Outside CXX)

if(THRONG_URL)
  include(FetchContent)
  FetchContent_Declare(Throng GIT_REPOSITORY ${THRONG_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Throng)
else()
  find_package(Throng 1 REQUIRED)
endif()

add_executable(outside main.cpp)
set_target_properties(outside PROPERTIES CXX_STANDARD 17)
target_compile_options(outside PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(outside PRIVATE Throng::Client)
