// When the tick thread wakes: on absolute deadlines, so that it never drifts, and with bounded catch-up.
#pragma once

#include <cstdint>

#include "common/base/time.h"

namespace throng {

class WakeSchedule {
 public:
  // After a longer stall the lost time is given up, and the server clock slips behind the wall.
  static constexpr int kMaxCatchUpFrames = 6;

  explicit WakeSchedule(Instant start) : start_(start) {}

  Instant Due() const { return start_ + DurationOfFrames(wakes_); }

  // Moves on to the next wake. Returns whether the one that ended at `now` overran: the next was already due.
  bool Advance(Instant now) {
    ++wakes_;
    const Duration late = now - Due();
    if (late > DurationOfFrames(kMaxCatchUpFrames)) start_ += late;
    return late > Duration::zero();
  }

 private:
  Instant start_;
  int64_t wakes_ = 0;
};

}  // namespace throng
