// Turns the player's current input into one numbered move for each frame that passes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "protocol/state_messages.h"

namespace throng {

class MoveSender {
 public:
  // Half a frame ahead, so that a caller at 60 Hz gets one move a call however its timing wobbles.
  void Start(Instant now, FrameNumber first_number) {
    start_ = now - DurationOfFrames(1) * 3 / 2;
    first_number_ = first_number.value;
  }

  void Set(const MoveInput& input) {
    const bool unsent_jump = current_.jump;
    current_ = input;
    current_.jump |= unsent_jump;
  }

  // Fills in the latest moves. Returns false if no frame has passed since the last call.
  bool Fill(Instant now, message::Input& input) {
    const int64_t frames = FrameAt(now - start_).value;
    if (frames <= frames_) return false;
    for (frames_ = std::max(frames_, frames - std::ssize(recent_)); frames_ < frames; ++frames_) {
      if (count_ == recent_.size()) std::shift_left(recent_.begin(), recent_.end(), 1);
      count_ = std::min(count_ + 1, recent_.size());
      recent_[count_ - 1] = current_;
      current_.jump = false;
    }
    input.moves = recent_;
    input.move_count = count_;
    input.newest_move = Wrap(first_number_ + frames_);
    return true;
  }

 private:
  Instant start_;
  int64_t first_number_ = 0;
  int64_t frames_ = 0;
  MoveInput current_;
  std::array<MoveInput, kMaxMovesPerInput> recent_{};
  size_t count_ = 0;
};

}  // namespace throng
