// The time for which a transport has been running. While its own thread is away it cannot have heard anyone,
// so a long absence counts for only a second of a peer's silence.
#pragma once

#include <algorithm>
#include <optional>

#include "common/base/time.h"

namespace throng {

class RunningClock {
 public:
  static constexpr Duration kMaxStep = std::chrono::seconds(1);

  // `steady` is the caller's clock.
  void Advance(Instant steady) {
    now_ += std::clamp(steady - last_steady_.value_or(steady), Duration::zero(), kMaxStep);
    last_steady_ = steady;
  }

  Instant Now() const { return now_; }

 private:
  std::optional<Instant> last_steady_;
  Instant now_;
};

}  // namespace throng
