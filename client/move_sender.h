// Turns the player's current input into one numbered move for each frame that passes, or, if the
// owner moves the pawn, into its pose.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "protocol/state_messages.h"
#include "protocol/stream_messages.h"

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
    follows_input_ = true;
  }

  Angle Facing() const { return owned_ && !follows_input_ ? owned_->motion.pose.yaw : current_.yaw; }

  // Of an owner-moved pawn, by the server or by the game.
  void Place(const MovementTuning& tuning, const message::Placement& placement) {
    owned_ = {tuning, {placement.pose}, placement.number};
    current_.yaw = placement.pose.yaw;
  }
  bool SetPose(const Pose& pose) {
    if (owned_) owned_->motion = {pose};
    follows_input_ = !owned_;
    return owned_.has_value();
  }

  // Fills in the latest moves. Returns false if no frame has passed since the last call.
  bool Fill(Instant now, message::Input& input) {
    const int64_t frames = FrameAt(now - start_).value;
    if (frames <= frames_) return false;
    for (frames_ = std::max(frames_, frames - std::ssize(recent_)); frames_ < frames; ++frames_) {
      if (count_ == recent_.size()) std::shift_left(recent_.begin(), recent_.end(), 1);
      count_ = std::min(count_ + 1, recent_.size());
      recent_[count_ - 1] = current_;
      if (owned_ && follows_input_) owned_->motion = StepMovement(owned_->tuning, owned_->motion, current_);
      current_.jump = false;
    }
    input.moves = recent_;
    input.move_count = owned_ ? 0 : count_;
    if (owned_) input.claim = {owned_->motion.pose, owned_->placement};
    input.newest_move = Wrap(first_number_ + frames_);
    return true;
  }

 private:
  struct OwnedPawn {
    MovementTuning tuning;
    Motion motion;
    uint16_t placement = 0;
  };

  std::optional<OwnedPawn> owned_;
  bool follows_input_ = true;
  Instant start_;
  int64_t first_number_ = 0;
  int64_t frames_ = 0;
  MoveInput current_;
  std::array<MoveInput, kMaxMovesPerInput> recent_{};
  size_t count_ = 0;
};

}  // namespace throng
