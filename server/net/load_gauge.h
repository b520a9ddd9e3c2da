// Says whether a thread has more work than time, from how long each of its frames takes.
#pragma once

#include <algorithm>

#include "common/base/time.h"

namespace throng {

class LoadGauge {
 public:
  // Shedding load saves some of the work, so it goes on until the work has fallen well below the limit.
  static constexpr double kRecovery = 0.65;

  // The limit is a share of a frame, for the mean of about the last second.
  explicit LoadGauge(double limit) : limit_(limit) {}

  // Returns whether that changed the answer. One long stall counts for little.
  bool Note(Duration work) {
    mean_ += (std::min(ToSeconds(work) * kFramesPerSecond, kLongest) - mean_) / kFramesPerSecond;
    const bool was = overloaded_;
    overloaded_ = mean_ > (was ? kRecovery * limit_ : limit_);
    return overloaded_ != was;
  }

  bool IsOverloaded() const { return overloaded_; }

 private:
  static constexpr double kLongest = 4;

  double limit_;
  double mean_ = 0;
  bool overloaded_ = false;
};

}  // namespace throng
