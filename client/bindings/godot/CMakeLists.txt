# Builds the addon as addons/throng in the build folder, against an installed libthrong.
# GODOT is the engine's program, which writes the header of its own interface.
cmake_minimum_required(VERSION 3.25)
project(ThrongGodot LANGUAGES CXX)
include(GenerateExportHeader)

find_package(Throng 1 REQUIRED)
find_program(GODOT godot REQUIRED)
set(addon ${PROJECT_BINARY_DIR}/addons/throng)

add_custom_command(OUTPUT gdextension_interface.h COMMAND ${GODOT} --headless --quiet --dump-gdextension-interface VERBATIM)
add_library(throng_godot MODULE gdextension_interface.h native/conversions.cpp native/extension.cpp native/methods.cpp native/variant.cpp)
generate_export_header(throng_godot)
target_compile_features(throng_godot PRIVATE cxx_std_20)
target_include_directories(throng_godot PRIVATE ../../..)
target_include_directories(throng_godot SYSTEM PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(throng_godot PRIVATE Throng::Client)
set_target_properties(throng_godot PROPERTIES
  CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${addon}/bin BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)

add_custom_target(addon ALL
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/addon ${addon}
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_SONAME_FILE:Throng::Client> ${addon}/bin
  DEPENDS throng_godot
  VERBATIM)
