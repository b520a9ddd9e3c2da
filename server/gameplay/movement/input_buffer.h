// A pawn's moves between their arrival and their turn. Each is stepped exactly once, in order, so the owner's
// prediction holds however they were delayed. A pawn never makes more steps than there have been frames.
#pragma once

#include <optional>

#include "common/base/inline_vector.h"
#include "common/movement/body.h"
#include "server/frame/commands.h"

namespace throng {

class InputBuffer {  // NOLINT(bugprone-exception-escape): moving an InlineVector may allocate
 public:
  // Moves beyond this many push out the oldest.
  static constexpr int kCapacity = 32;
  // A pawn whose move is late waits for it, but falls no further behind the frames than this. That is also
  // all that it can catch up. It is forgiven a frame of that in every so many.
  static constexpr int kMaxHeldFrames = 15;
  static constexpr int kFramesPerPardon = 10;
  static constexpr int kCatchUpDepth = 8;
  // A backlog that it cannot catch up would be lag for many seconds, so most of it is skipped.
  static constexpr int kMaxDepth = 16;
  static constexpr int kDepthAfterSkip = 4;

  // Once it can wait no longer it keeps its course for this long, and then stops.
  static constexpr int kMaxCoastFrames = 15;
  // The owner is paced so that the fewest moves to spare in such a window are within these.
  static constexpr int kPacingFrames = kFramesPerSecond;
  static constexpr int kMinSpare = 1;
  static constexpr int kMaxSpare = 2;

  enum class Turn : uint8_t { kMove, kHold, kCoast };

  explicit InputBuffer(const Pose& facing) : current_{.input = {.yaw = facing.yaw, .pitch = facing.pitch}} {}

  void Push(const NumberedMove& move);

  // Once a frame. Unless the pawn is to hold, Current is then the input to step with.
  Turn TakeTurn();
  bool IsBehind() const { return held_ > 0 && Count() > kCatchUpDepth; }
  void CatchUp();
  std::optional<Pacing> TakePacing();

  const NumberedMove& Current() const { return current_; }
  const NumberedMove& Newest() const { return waiting_.empty() ? current_ : waiting_.back(); }
  // Whether every move before this one has had its turn, or will never come.
  bool HasReached(uint16_t number) const;

 private:
  int Count() const { return static_cast<int>(waiting_.size()); }
  NumberedMove TakeOldest();
  void Skip();

  NumberedMove current_;
  bool has_begun_ = false;
  int held_ = 0;
  int coasted_ = 0;
  int window_frames_ = 0;
  int least_spare_ = kCapacity;
  InlineVector<NumberedMove, kMaxSpare + 3> waiting_;  // oldest first
};

}  // namespace throng
