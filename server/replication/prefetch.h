// Asks the processor for memory ahead of its use. Thousands of views fit no cache, so without this each one
// begins with a chain of misses.
#pragma once

#include <cstddef>
#include <span>

namespace throng {

template <class T>
void Prefetch(std::span<const T> items) {
  constexpr size_t kCacheLineBytes = 64;
  const std::span<const std::byte> bytes = std::as_bytes(items);
  for (size_t offset = 0; offset < bytes.size(); offset += kCacheLineBytes)
    __builtin_prefetch(&bytes[offset]);
}

}  // namespace throng
