// How much memory the process has allocated and not freed.
#pragma once

#include <malloc.h>

#include <cstddef>

// A sanitizer has an allocator of its own.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming, cert-dcl37-c, cert-dcl51-cpp)
extern "C" [[gnu::weak, gnu::visibility("default")]] size_t __sanitizer_get_current_allocated_bytes();

namespace throng {

inline size_t HeapBytes() {
  if (__sanitizer_get_current_allocated_bytes != nullptr) return __sanitizer_get_current_allocated_bytes();
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

}  // namespace throng
