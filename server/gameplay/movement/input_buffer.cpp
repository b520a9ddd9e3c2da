#include "server/gameplay/movement/input_buffer.h"

#include <algorithm>
#include <utility>

namespace throng {

void InputBuffer::Push(const NumberedMove& move) {
  if (Count() == kCapacity) Skip();
  waiting_.push_back(move);
  has_begun_ = true;
}

InputBuffer::Turn InputBuffer::TakeTurn() {
  if (!has_begun_) return Turn::kCoast;
  if (Count() > held_ + kMaxDepth) {
    while (Count() > held_ + kDepthAfterSkip) Skip();
  }
  least_spare_ = std::min(least_spare_, Count() - 1);
  ++window_frames_;
  if (Count() > 0) {
    current_ = TakeOldest();
    coasted_ = 0;
    if (window_frames_ % kFramesPerPardon == 0 && !IsBehind()) held_ = std::max(held_ - 1, 0);
    return Turn::kMove;
  }
  if (held_ < kMaxHeldFrames) {
    ++held_;
    return Turn::kHold;
  }
  // A client that has gone quiet needs no pacing.
  window_frames_ = 0;
  least_spare_ = kCapacity;
  current_.input.jump = false;
  ++current_.view_frame;
  coasted_ = std::min(coasted_ + 1, kMaxCoastFrames + 1);
  if (coasted_ > kMaxCoastFrames) current_.input = {.yaw = current_.input.yaw, .pitch = current_.input.pitch};
  return Turn::kCoast;
}

void InputBuffer::CatchUp() {
  current_ = TakeOldest();
  --held_;
}

// A hold has already added a frame to the buffer, so one more step is enough after it too.
std::optional<Pacing> InputBuffer::TakePacing() {
  if (window_frames_ < kPacingFrames) return std::nullopt;
  window_frames_ = 0;
  const int spare = std::max(std::exchange(least_spare_, kCapacity), 0);
  const int steps = std::clamp(spare, kMinSpare, kMaxSpare) - spare;
  return steps != 0 ? std::optional(Pacing{static_cast<int8_t>(steps)}) : std::nullopt;
}

bool InputBuffer::HasReached(uint16_t number) const {
  const int next = Count() > 0 ? waiting_.front().number : current_.number + 1;
  return has_begun_ && static_cast<int16_t>(number - next) <= 0;
}

void InputBuffer::Skip() {
  const bool pressed = TakeOldest().input.jump;
  waiting_.front().input.jump |= pressed;
}

NumberedMove InputBuffer::TakeOldest() {
  const NumberedMove oldest = waiting_.front();
  waiting_.erase(waiting_.begin());
  return oldest;
}

}  // namespace throng
