# Every library comes from the distribution. scripts/packages names the Debian packages.

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ENet REQUIRED IMPORTED_TARGET libenet>=1.3.17)
pkg_check_modules(Sodium REQUIRED IMPORTED_TARGET libsodium)
find_package(Boost 1.74 CONFIG REQUIRED)

# The CMake package of FlatBuffers changes its name between versions.
find_program(FLATC flatc REQUIRED)
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)

if(NOT THRONG_BUILD_SERVER)
  return()
endif()

# Built as C++, so that its errors unwind our frames.
pkg_search_module(Lua REQUIRED IMPORTED_TARGET lua5.4-c++ lua54-c++ lua++5.4)
pkg_check_modules(TinyGLTF REQUIRED IMPORTED_TARGET tinygltf)
pkg_check_modules(Curl REQUIRED IMPORTED_TARGET libcurl>=7.87)
pkg_check_modules(Prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
find_package(glm REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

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
