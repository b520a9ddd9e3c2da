// Counters travel as their low 16 bits. This restores them, and acknowledges the recent ones.
#pragma once

#include <cstdint>

#include "common/base/time.h"

namespace throng {

constexpr uint16_t Wrap(int64_t counter) { return static_cast<uint16_t>(counter); }

// The counter with these low bits that lies nearest to `near`.
constexpr int64_t Unwrap(uint16_t low, int64_t near) { return near + static_cast<int16_t>(low - Wrap(near)); }
constexpr FrameNumber Unwrap(uint16_t low, FrameNumber near) { return {Unwrap(low, near.value)}; }

// Bit i of `mask` says that number `newest - i` arrived.
struct Acks {
  static constexpr int kSpan = 32;

  uint16_t newest = 0;
  uint32_t mask = 0;

  constexpr bool Contains(int64_t number) const {
    const uint16_t age = Wrap(newest - number);
    return age < kSpan && (mask >> age & 1) != 0;
  }

  constexpr void Add(int64_t number) {
    const int ahead = mask == 0 ? kSpan : static_cast<int16_t>(Wrap(number) - newest);
    if (ahead > 0) {
      mask = (ahead < kSpan ? mask << ahead : 0) | 1;
      newest = Wrap(number);
    } else if (-ahead < kSpan) {
      mask |= 1U << -ahead;
    }
  }
};

}  // namespace throng
