// The moment of the server's past at which one level is drawn: as late as its states keep arriving in time.
// It goes by this machine's clock alone. Time counts in frames.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/time.h"
#include "common/game/level.h"

namespace throng {

class ViewClock {
 public:
  // The delay changes by at most this share of the time that passes.
  static constexpr double kSlew = 0.05;
  // A state that is this much later or earlier than usual means that a clock has slipped.
  static constexpr double kMaxSurprise = 30;

  // When the level's rate changes, its delay follows by this share of the time that passes.
  static constexpr double kRateSlew = 0.25;

  explicit ViewClock(Level level) : margin_(kFramesPerUpdate[level] + 1) {}

  // `newest` is the newest frame that the level has brought, or -1. `interval` is the time between an actor's
  // states.
  void Advance(double now, FrameNumber newest, int interval) {
    const double passed = std::max(now - std::exchange(now_, now), 0.0);
    const double widening = std::clamp(interval + 1 - margin_, -passed * kRateSlew, passed * kRateSlew);
    margin_ += widening;
    delay_ += widening;
    if (newest > newest_) Measure(now - static_cast<double>(newest.value), interval);
    newest_ = newest;
    delay_ += std::clamp(Wanted() - delay_, -passed * kSlew, passed * kSlew);
  }

  bool IsSet() const { return newest_.value >= 0; }
  double Now() const { return now_ - delay_; }

 private:
  static constexpr double kGain = 1.0 / 32;
  static constexpr double kDeviations = 2;

  double Wanted() const { return mean_ + kDeviations * deviation_ + margin_; }

  void Measure(double lateness, int interval) {
    if (!IsSet() || std::abs(lateness - mean_) > std::max<double>(kMaxSurprise, interval)) {
      mean_ = lateness;
      delay_ = Wanted();
    }
    deviation_ += (std::abs(lateness - mean_) - deviation_) * kGain;
    mean_ += (lateness - mean_) * kGain;
  }

  double margin_;
  double now_ = 0;
  FrameNumber newest_{-1};
  // These two include the difference between the clocks.
  double mean_ = 0;
  double delay_ = 0;
  double deviation_ = 0;
};

}  // namespace throng
