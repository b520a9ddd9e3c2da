// Counts durations by size, for the metrics.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "common/base/time.h"

namespace throng {

struct Histogram {
  // In seconds. Half a frame, a frame, and the midground's and the background's periods are among them.
  static constexpr std::array kBounds{0.0005, 0.001, 0.002, 0.004, 0.0083, 0.0167, 0.0334, 0.067,
                                      0.1,    0.167, 0.25,  0.5,   1.0,    2.5,    10.0};

  std::array<uint64_t, kBounds.size() + 1> counts{};  // up to each bound from the one before, and beyond
  uint64_t count = 0;
  Duration sum{};

  void Note(Duration duration) {
    ++counts[std::ranges::lower_bound(kBounds, ToSeconds(duration)) - kBounds.begin()];
    ++count;
    sum += duration;
  }

  void Add(const Histogram& other) {
    for (size_t i = 0; i < counts.size(); ++i) counts[i] += other.counts[i];
    count += other.count;
    sum += other.sum;
  }
};

}  // namespace throng
