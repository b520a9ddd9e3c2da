// Asks the processor for memory ahead of its use, so that its misses overlap instead of forming a chain.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace throng {

inline constexpr size_t kCacheLineBytes = 64;

inline void Prefetch([[maybe_unused]] const void* first, [[maybe_unused]] size_t bytes) {
#ifdef __GNUC__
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

// Those of a long vector are left to the processor, which notices a sweep by itself.
template <class T>
void PrefetchItems(const std::vector<T>& items) {
  constexpr size_t kMaxBytes = 512;
  if (items.empty()) return;
  Prefetch(items.data(), std::min(items.size() * sizeof(T), kMaxBytes));
  Prefetch(&items.back());
}

}  // namespace throng
