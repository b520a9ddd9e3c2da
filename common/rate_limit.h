// A token bucket, kept as the one instant at which it would be full again.
#pragma once

#include <algorithm>

#include "common/time.h"

namespace throng {

class RateLimit {
 public:
  constexpr RateLimit(int per_second, int burst)
      : cost_(Duration{std::chrono::seconds(1)} / per_second), capacity_(cost_ * burst) {}

  bool HasRoom(Instant now) const { return full_at_ <= now + capacity_ - cost_; }

  bool Admit(Instant now) {
    if (!HasRoom(now)) return false;
    full_at_ = std::max(full_at_, now) + cost_;
    return true;
  }

 private:
  Duration cost_;
  Duration capacity_;
  Instant full_at_ = Instant::min();
};

}  // namespace throng
