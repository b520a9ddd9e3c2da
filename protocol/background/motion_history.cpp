#include "protocol/background/motion_history.h"

#include "common/base/simd_dispatch.h"

namespace throng {
namespace {

using Column = MotionHistory::Column;
using Recent = std::array<Column, MotionHistory::kDepth>;

void GuessAxis(const Recent& recent, int slowness, int16_t* __restrict forward, int16_t* __restrict trends) {
  for (size_t row = 0; row < kSliceSlots; ++row) {
    const int last = recent[0][row];
    const int back = (4 * last + 2 * recent[1][row] + recent[2][row]) >> 31;
    const auto order = [&](size_t age) {
      return std::min(std::max(((recent[age][row] - last) ^ back) - back, -1), 1) + 1;
    };
    forward[row] = static_cast<int16_t>(back | 1);
    trends[row] = static_cast<int16_t>(
        ((PaceOf(last, slowness, MotionHistory::kFastestPace) * 3 + order(1)) * 3 + order(2)) * 3 + order(3));
  }
}

void GuessMoves(const std::array<Recent, 2>& recent, const Column& rises, int slowness,
                int16_t* __restrict moves) {
  for (size_t row = 0; row < kSliceSlots; ++row) {
    const auto pace = [&](size_t age) {
      return std::max(PaceOf(recent[0][age][row], slowness, 2), PaceOf(recent[1][age][row], slowness, 2));
    };
    const int paces = ((pace(0) * 3 + pace(1)) * 3 + pace(2)) * 3 + pace(3);
    const int last_rises = static_cast<uint16_t>(rises[row]) % 9;
    moves[row] = static_cast<int16_t>(last_rises != 0 ? 80 + last_rises : paces);
  }
}

void RememberRises(const Column& taken, int16_t* __restrict rises) {
  for (size_t row = 0; row < kSliceSlots; ++row) {
    const int rise = taken[row];
    rises[row] = static_cast<int16_t>(static_cast<uint16_t>(rises[row]) % 27 * 3 + (-rise >> 31 & 1) +
                                      (rise >> 31 & 2));
  }
}

}  // namespace

MotionHistory::Round::Round(MotionHistory& history, int slowness) : history_(history) {
  RunWide<Vectors::kAvx2>([this, &history, slowness] {
    GuessMoves(history.recent_, history.rises_, slowness, moves_.data());
    for (size_t axis = 0; axis < 2; ++axis)
      GuessAxis(history.recent_[axis], slowness, forward_[axis].data(), trends_[axis].data());
  });
}

void MotionHistory::Round::Finish(bool was_empty) {
  RunWide<Vectors::kAvx2>([this] { RememberRises(taken_[2], history_.rises_.data()); });
  for (size_t axis = 0; axis < 2; ++axis) {
    Recent& recent = history_.recent_[axis];
    for (size_t age = kDepth - 1; age > 0; --age) recent[age] = was_empty ? taken_[axis] : recent[age - 1];
    recent[0] = taken_[axis];
  }
  history_.last_rise_ = taken_[2];
}

void MotionHistory::Reset(size_t row) {
  for (Recent& recent : recent_) {
    for (Column& column : recent) column[row] = 0;
  }
  last_rise_[row] = rises_[row] = 0;
}

}  // namespace throng
