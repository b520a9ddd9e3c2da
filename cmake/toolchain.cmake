# Compiler settings for every target, and the functions that declare them.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Most of a file's time goes on its headers, so a target's files are compiled a few at a time. That also inlines among them.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 8 CACHE STRING "More files at a time make a whole build quicker, and a small change slower")

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # The sloppiness lets ccache work with precompiled headers.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
      ${CCACHE})
endif()

# No compiler may fuse a multiplication and an addition, or a client would round otherwise than its server.
if(MSVC)
  # Warning 5030 is for the hints to g++, such as [[gnu::flatten]].
  add_compile_options(/W3 /wd5030 /permissive- /utf-8 /bigobj /fp:precise $<$<CXX_COMPILER_ID:Clang>:/clang:-ffp-contract=off>)
else()
  add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                      -Wno-missing-field-initializers $<$<COMPILE_LANGUAGE:CXX>:-Wnon-virtual-dtor>)
  # Neither changes a result. They let a loop with roots and choices in it become vector code.
  add_compile_options(-fno-math-errno -fno-trapping-math)
endif()
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  # clang 19 reports a deprecated call inside libstdc++ 12's own std::stable_sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 14)
  # It takes the alternatives that a moved std::variant does not hold for uninitialised.
  add_compile_options(-Wno-maybe-uninitialized)
endif()
if(WIN32)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN)
endif()
if(EMSCRIPTEN)
  # An index is often worked out in 64 bits, and here a size has 32.
  add_compile_options(-fwasm-exceptions -Wno-shorten-64-to-32)
  # Above -O1 the link needs a newer Binaryen than conda-forge's Emscripten comes with.
  add_link_options(-fwasm-exceptions -O1 -sASSERTIONS=0 -Wno-version-check LINKER:--strip-all)
endif()
if(THRONG_WERROR)
  set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
endif()
if(THRONG_SANITIZE)
  add_compile_options(-fsanitize=${THRONG_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${THRONG_SANITIZE})
endif()

# throng_library(NAME SOURCES file... [PUBLIC target...] [PRIVATE target...])
function(throng_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(${name} STATIC ${arg_SOURCES})
  target_compile_features(${name} PUBLIC cxx_std_20)
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

# throng_link_optimised_first(TARGET [library...]): for a program with unoptimised parts. Of an inline function's copies the linker keeps
# the first, and an unoptimised one makes a sanitized server three times slower.
function(throng_link_optimised_first target)
  foreach(library common protocol frame world gameplay replication net ${ARGN})
    target_link_options(${target} PRIVATE "LINKER:--whole-archive,$<TARGET_FILE:throng_${library}>,--no-whole-archive")
  endforeach()
endfunction()

# throng_schema_library(NAME schema...): a target whose users can include each schema's generated header.
function(throng_schema_library name)
  set(generated ${PROJECT_BINARY_DIR}/generated)
  list(TRANSFORM ARGN REPLACE "^(.*/)?(.*)\\.fbs" "${generated}/\\2_generated.h" OUTPUT_VARIABLE headers)
  add_custom_command(
    OUTPUT ${headers}
    COMMAND ${FLATC} --cpp --scoped-enums -o ${generated} ${ARGN}
    DEPENDS ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
  add_custom_target(${name}_headers DEPENDS ${headers})
  add_library(${name} INTERFACE)
  target_include_directories(${name} SYSTEM INTERFACE ${generated} ${FLATBUFFERS_INCLUDE_DIR})
  add_dependencies(${name} ${name}_headers)
endfunction()

# throng_embed(TARGET FUNCTION FOLDER file...): gives the target a function that returns those files, as common/base/embedded_file.h has them.
function(throng_embed target function folder)
  set(entries "")
  foreach(name ${ARGN})
    file(READ ${folder}/${name} text)
    string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name})
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "common/base/embedded_file.h"
namespace throng {
std::span<const EmbeddedFile> @function@() {
  static constexpr EmbeddedFile kFiles[] = {@entries@};
  return kFiles;
}
}
]])
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${source})
endfunction()
