// Says when the pawn's steps are due: 60 a second, and a little faster or slower while the server asks.
#pragma once

#include <algorithm>
#include <utility>

#include "common/base/time.h"

namespace throng {

class StepClock {
 public:
  // It gains or loses at most one part in this many.
  static constexpr int kSlew = 20;

  // Half a step ahead, so that a caller at 60 Hz gets one step a call however its timing wobbles.
  void Start(Instant now) {
    read_at_ = now;
    elapsed_ = DurationOfFrames(1) * 3 / 2;
  }

  // A newer request has seen what is left of an older one, so it replaces that.
  void Pace(int steps) { owed_ = DurationOfFrames(steps); }

  // Those beyond the limit are never made.
  int64_t TakeDue(Instant now, int64_t limit) {
    const Duration passed = std::max(now - std::exchange(read_at_, now), Duration::zero());
    const Duration paid = std::clamp(owed_, -passed / kSlew, passed / kSlew);
    owed_ -= paid;
    elapsed_ += passed + paid;
    const int64_t reached = FrameAt(elapsed_).value;
    return std::min(reached - std::exchange(taken_, reached), limit);
  }

  // How far it is from the last step that was due to the next, from 0 to 1.
  double Fraction() const { return ToSeconds(elapsed_ - DurationOfFrames(taken_)) * kFramesPerSecond; }

 private:
  Instant read_at_;
  Duration elapsed_{};
  Duration owed_{};
  int64_t taken_ = 0;
};

}  // namespace throng
