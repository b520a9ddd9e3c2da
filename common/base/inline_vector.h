// A vector that keeps its first N items inside itself. Where there are thousands, a miss of the cache and of
// the page table for each one's items costs more than the work on them.
#pragma once

#include <boost/container/small_vector.hpp>

#include <span>

namespace throng {

template <class T, size_t N>
using InlineVector = boost::container::small_vector<T, N>;

// Its iterators do not say that they are contiguous.
template <class T, size_t N>
std::span<const T> SpanOf(const InlineVector<T, N>& items) {
  return {items.data(), items.size()};
}

}  // namespace throng
