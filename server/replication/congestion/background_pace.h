// Chooses how slowly one client gets the background: as slowly as it must to fit its share of the budget, and
// about as many times too slowly as the midground.
#pragma once

#include <algorithm>

#include "protocol/background/motion_history.h"
#include "server/replication/congestion/byte_budget.h"

namespace throng {

class BackgroundPace {
 public:
  explicit BackgroundPace(FrameNumber now) : began_(now) {}

  int Slowness() const { return slowness_; }

  void NoteMidgroundTurn(bool is_allowed) {
    ++midground_turns_;
    midground_sends_ += is_allowed ? 1 : 0;
  }

  // On each frame with state. Returns whether the slowness has changed.
  bool Update(FrameNumber now, ByteBudget::Account account) {
    if (now - began_ < std::max(kFramesPerSecond, kFramesPerUpdate.background << slowness_)) return false;
    const int before = slowness_;
    Judge(1.0 * (account.spent - account_.spent) / std::max(account.offered - account_.offered, 1U),
          1.0 * std::max(midground_turns_, 1) / std::max(midground_sends_, 1));
    began_ = now;
    account_ = account;
    midground_turns_ = midground_sends_ = 0;
    return slowness_ != before;
  }

 private:
  // Of its share. Twice as many deltas take about this many times the bytes.
  static constexpr double kFullLoad = 0.95;
  static constexpr double kSafeLoad = 0.9;
  static constexpr double kCostOfDoubling = 1.3;
  // The midground's lag, over the background's.
  static constexpr double kMostLag = 1.6;
  static constexpr double kLeastLag = 0.6;

  // A lag is how many times too slow a level is.
  void Judge(double load, double midground_lag) {
    if (load > kFullLoad || midground_lag > kMostLag * (1 << slowness_)) {
      slowness_ = std::min(slowness_ + 1, kMaxSlowness);
      return;
    }
    for (;
         slowness_ > 0 && load * kCostOfDoubling <= kSafeLoad && midground_lag < kLeastLag * (1 << slowness_);
         --slowness_)
      load *= kCostOfDoubling;
  }

  FrameNumber began_;
  ByteBudget::Account account_;
  int midground_turns_ = 0;
  int midground_sends_ = 0;
  int slowness_ = 0;
};

}  // namespace throng
