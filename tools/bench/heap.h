// How much memory the process has allocated and not freed.
#pragma once

#include <malloc.h>

#include <cstddef>
#include <cstdint>

// These are there if jemalloc or a sanitizer is the allocator.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::weak, gnu::visibility("default")]] int mallctl(const char* name, void* old,
                                                                 size_t* old_size, void* fresh,
                                                                 size_t fresh_size);
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming, cert-dcl37-c, cert-dcl51-cpp)
extern "C" [[gnu::weak, gnu::visibility("default")]] size_t __sanitizer_get_current_allocated_bytes();

namespace throng {

inline size_t HeapBytes() {
  if (__sanitizer_get_current_allocated_bytes != nullptr) return __sanitizer_get_current_allocated_bytes();
  if (mallctl != nullptr) {
    uint64_t epoch = 1;
    size_t bytes = 0;
    size_t size = sizeof bytes;
    mallctl("epoch", nullptr, nullptr, &epoch, sizeof epoch);
    mallctl("stats.allocated", &bytes, &size, nullptr, 0);
    return bytes;
  }
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

}  // namespace throng
