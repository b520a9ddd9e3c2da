# Every library comes from a package manager. scripts/packages names Debian's packages, and vcpkg.json those of libthrong.
# Each lower bound is the oldest version that is tested, which is Debian 12's. docs/contributing.md has the newest.

# throng_find(NAME HEADER [LIBRARY-NAME...]): makes Throng::NAME. libthrong's few libraries are found by their files, which
# every package manager has, though not all have pkg-config or a CMake package.
function(throng_find name header)
  find_path(THRONG_${name}_INCLUDE_DIR ${header} REQUIRED)
  add_library(Throng::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(Throng::${name} INTERFACE ${THRONG_${name}_INCLUDE_DIR})
  if(ARGN)
    find_library(THRONG_${name}_LIBRARY NAMES ${ARGN} REQUIRED)
    target_link_libraries(Throng::${name} INTERFACE ${THRONG_${name}_LIBRARY})
  endif()
endfunction()

throng_find(Boost boost/nowide/utf/utf.hpp)
throng_find(Sodium sodium.h sodium libsodium)
throng_find(Zstd zstd.h zstd zstd_static)
if(MINGW OR VCPKG_TARGET_TRIPLET MATCHES static)
  target_compile_definitions(Throng::Sodium INTERFACE SODIUM_STATIC)
endif()
if(NOT EMSCRIPTEN)
  throng_find(ENet enet/enet.h enet)
endif()
if(WIN32)
  target_link_libraries(Throng::ENet INTERFACE ws2_32 winmm)
endif()

# The CMake package of FlatBuffers changes its name between versions.
find_program(FLATC flatc HINTS ${VCPKG_INSTALLED_DIR}/${VCPKG_HOST_TRIPLET}/tools/flatbuffers REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)

if(NOT THRONG_BUILD_SERVER)
  return()
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(OpenSSL 3 REQUIRED)

# Built as C++, so that its errors unwind our frames.
pkg_search_module(Lua REQUIRED IMPORTED_TARGET lua5.4-c++ lua54-c++ lua++5.4)
pkg_check_modules(TinyGLTF REQUIRED IMPORTED_TARGET tinygltf>=2.7)
pkg_check_modules(TinyObj REQUIRED IMPORTED_TARGET tinyobjloader_double)
pkg_check_modules(Stb REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(Curl REQUIRED IMPORTED_TARGET libcurl>=7.88)
pkg_check_modules(Nats REQUIRED IMPORTED_TARGET libnats>=3.4)
pkg_check_modules(Prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core>=1.0.1)
find_package(glm REQUIRED)
find_package(fmt 9.1 REQUIRED)
find_package(spdlog 1.10 REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

# Debian 12's Recast has no package file.
find_path(RECAST_INCLUDE_DIR Recast.h PATH_SUFFIXES recastnavigation REQUIRED)
find_library(RECAST_LIBRARY Recast REQUIRED)
find_library(DETOUR_LIBRARY Detour REQUIRED)
add_library(throng_recast INTERFACE)
target_include_directories(throng_recast SYSTEM INTERFACE ${RECAST_INCLUDE_DIR}/..)
target_link_libraries(throng_recast INTERFACE ${RECAST_LIBRARY} ${DETOUR_LIBRARY})

find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)
add_library(throng_asio INTERFACE)
target_include_directories(throng_asio SYSTEM INTERFACE ${ASIO_INCLUDE_DIR})

# For the programs, never for libthrong. ENet allocates three times for each message, in bursts of thousands that
# overflow glibc's caches. A sanitizer has an allocator of its own.
add_library(throng_allocator INTERFACE)
pkg_check_modules(Jemalloc IMPORTED_TARGET jemalloc)
if(Jemalloc_FOUND AND NOT THRONG_SANITIZE)
  target_link_libraries(throng_allocator INTERFACE PkgConfig::Jemalloc)
endif()
