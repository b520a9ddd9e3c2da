# Builds libthrong's three libraries from Debian's source packages, for a platform that Debian has no binaries for.
# SOURCES is the folder in which they are unpacked.
cmake_minimum_required(VERSION 3.25)
project(ThrongLibraries LANGUAGES C)

set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-O2 -w)

file(GLOB sodium ${SOURCES}/libsodium-*/src/libsodium)
set(parts aead/chacha20poly1305 auth/hmacsha256 core/ed25519/ref10 core/salsa generichash/blake2b/ref hash/sha256 onetimeauth/poly1305
          pwhash/argon2 scalarmult/curve25519 stream/chacha20 stream/salsa20 verify)
list(TRANSFORM parts REPLACE ".+" "${sodium}/crypto_\\0/*.c")
file(GLOB_RECURSE files ${parts} ${sodium}/crypto_scalarmult/crypto_scalarmult.c ${sodium}/randombytes/*.c ${sodium}/sodium/*.c)
file(COPY ${sodium}/include/ DESTINATION include FILES_MATCHING PATTERN *.h)
file(COPY ${sodium}/../../builds/msvc/version.h DESTINATION include/sodium)
add_library(sodium STATIC ${files})
target_include_directories(sodium PRIVATE ${PROJECT_BINARY_DIR}/include/sodium)
target_compile_definitions(sodium PRIVATE CONFIGURED SODIUM_STATIC NATIVE_LITTLE_ENDIAN $<$<PLATFORM_ID:Darwin>:HAVE_PTHREAD>)
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE)

# A client only decompresses, so the slower ways to compress are left out.
file(GLOB zstd ${SOURCES}/libzstd-*/lib)
file(GLOB files ${zstd}/common/*.c ${zstd}/compress/*.c ${zstd}/decompress/*.c)
add_library(zstd STATIC ${files})
foreach(way DFAST GREEDY LAZY LAZY2 BTLAZY2 BTOPT BTULTRA)
  target_compile_definitions(zstd PRIVATE ZSTD_EXCLUDE_${way}_BLOCK_COMPRESSOR)
endforeach()
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM DYNAMIC_BMI2=0 ZSTD_TRACE=0)
install(FILES ${zstd}/zstd.h ${zstd}/zstd_errors.h TYPE INCLUDE)
install(TARGETS sodium zstd)

if(NOT EMSCRIPTEN)
  file(GLOB enet ${SOURCES}/enet-*/include)
  file(GLOB files ${enet}/../*.c)
  add_library(enet STATIC ${files})
  target_include_directories(enet PRIVATE ${enet})
  install(DIRECTORY ${enet}/ TYPE INCLUDE)
  install(TARGETS enet)
endif()
