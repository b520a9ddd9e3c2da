// Chooses how slowly one client gets the background: as slowly as it must to fit its share of the budget, and
// about as many times too slowly as the midground.
#pragma once

#include "server/replication/congestion/byte_budget.h"

namespace throng {

class BackgroundPace {
 public:
  explicit BackgroundPace(FrameNumber now) : next_judgement_(now + kFramesPerSecond) {}

  int Slowness() const { return slowness_; }

  void NoteMidgroundTurn(bool is_allowed) {
    ++midground_turns_;
    midground_sends_ += is_allowed ? 1 : 0;
  }

  // On each frame with state. Returns whether the slowness has changed.
  bool Update(FrameNumber now, const ByteBudget& budget) {
    return now >= next_judgement_ && Judge(now, budget);
  }

 private:
  bool Judge(FrameNumber now, const ByteBudget& budget);

  FrameNumber next_judgement_;
  FrameNumber trial_end_;  // of the last speeding up
  int least_slowness_ = 0;
  int unhindered_periods_ = 0;
  ByteBudget::Account account_;
  int midground_turns_ = 0;
  int midground_sends_ = 0;
  double midground_share_ = 1;  // of its turns, smoothed
  int slowness_ = 0;
  int patience_ = 0;  // how many more periods may be too full
};

}  // namespace throng
