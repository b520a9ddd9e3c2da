// Asks the processor for memory ahead of its use, so that its misses overlap instead of forming a chain.
#pragma once

#include <cstddef>

namespace throng {

inline void Prefetch([[maybe_unused]] const void* first, [[maybe_unused]] size_t bytes) {
#ifdef __GNUC__
  constexpr size_t kCacheLineBytes = 64;
  for (size_t offset = 0; offset < bytes; offset += kCacheLineBytes) {
    __builtin_prefetch(static_cast<const std::byte*>(first) + offset);
    // g++ takes a function that only prefetches for one without effect, and drops the calls to it.
    asm volatile("");
  }
#endif
}

template <class T>
void Prefetch(const T* object) {
  Prefetch(object, sizeof(T));
}

}  // namespace throng
