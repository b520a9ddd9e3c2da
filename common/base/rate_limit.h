// A token bucket, kept as the one instant at which it would be full again.
#pragma once

#include <algorithm>

#include "common/base/time.h"

namespace throng {

// The bounds of a rate that a game declares.
inline constexpr double kMinRatePerSecond = 0.001;
inline constexpr double kMaxRatePerSecond = 1000;

class RateLimit {
 public:
  constexpr RateLimit(int per_second, int burst)
      : cost_(Duration{std::chrono::seconds(1)} / per_second), capacity_(cost_ * burst) {}

  // Its burst is what the rate allows in `span`, and at least one.
  static constexpr RateLimit Of(double per_second, Duration span) {
    const Duration cost{static_cast<int64_t>(1e6 / per_second)};
    return {cost, std::max(cost, span)};
  }

  // Whether it has forgotten all that it admitted.
  bool IsFull(Instant now) const { return full_at_ <= now; }

  bool HasRoom(Instant now) const { return full_at_ <= now + capacity_ - cost_; }

  bool Admit(Instant now) {
    if (!HasRoom(now)) return false;
    Spend(now);
    return true;
  }

  // With or without room.
  void Spend(Instant now) { full_at_ = std::max(full_at_, now) + cost_; }

 private:
  constexpr RateLimit(Duration cost, Duration capacity) : cost_(cost), capacity_(capacity) {}

  Duration cost_;
  Duration capacity_;
  Instant full_at_ = Instant::min();
};

}  // namespace throng
