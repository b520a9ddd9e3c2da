#include "protocol/background/motion_history.h"

#include "common/base/simd_dispatch.h"

namespace throng {
namespace {

using Column = MotionHistory::Column;

int Pace(int cells) { return std::min(std::abs(cells), 2); }

void GuessAxis(const std::array<Column, 3>& recent, const Column& across, int16_t* __restrict forward,
               int16_t* __restrict contexts) {
  for (size_t row = 0; row < kSliceSlots; ++row) {
    const int last = recent[0][row];
    const int back = (4 * last + 2 * recent[1][row] + recent[2][row]) >> 31;
    const auto order = [&](int earlier) {
      return std::min(std::max(((earlier - last) ^ back) - back, -1), 1) + 1;
    };
    forward[row] = static_cast<int16_t>(back | 1);
    contexts[row] = static_cast<int16_t>(
        ((Pace(last) * 3 + order(recent[1][row])) * 3 + order(recent[2][row])) * 3 + Pace(across[row]));
  }
}

void GuessMoves(const Column& paces, const Column& rises, int16_t* __restrict moves) {
  for (size_t row = 0; row < kSliceSlots; ++row) {
    const int16_t pace = paces[row];
    moves[row] =
        static_cast<uint16_t>(rises[row]) % 3 != 0 ? int16_t{MotionHistory::kMoveContexts - 1} : pace;
  }
}

void Remember(const std::array<Column, 3>& taken, int16_t* __restrict paces, int16_t* __restrict rises) {
  for (size_t row = 0; row < kSliceSlots; ++row) {
    const int rise = taken[2][row];
    paces[row] = static_cast<int16_t>(static_cast<uint16_t>(paces[row]) / 3 +
                                      27 * std::max(Pace(taken[0][row]), Pace(taken[1][row])));
    rises[row] = static_cast<int16_t>(static_cast<uint16_t>(rises[row]) % 9 * 3 + (-rise >> 31 & 1) +
                                      (rise >> 31 & 2));
  }
}

}  // namespace

MotionHistory::Round::Round(MotionHistory& history) : history_(history) {
  RunWide<Vectors::kAvx2>([this, &history] {
    GuessMoves(history.paces_, history.rises_, moves_.data());
    for (size_t axis = 0; axis < 2; ++axis)
      GuessAxis(history.recent_[axis], history.recent_[1 - axis][0], forward_[axis].data(),
                contexts_[axis].data());
  });
}

void MotionHistory::Round::Finish() {
  RunWide<Vectors::kAvx2>([this] { Remember(taken_, history_.paces_.data(), history_.rises_.data()); });
  for (size_t axis = 0; axis < 2; ++axis) {
    auto& [last, second, third] = history_.recent_[axis];
    third = second;
    second = last;
    last = taken_[axis];
  }
  history_.last_rise_ = taken_[2];
}

void MotionHistory::Reset(size_t row) {
  for (auto& [last, second, third] : recent_) last[row] = second[row] = third[row] = 0;
  last_rise_[row] = paces_[row] = rises_[row] = 0;
}

void MotionHistory::Write(BitWriter& writer, size_t row) const {
  writer.Write(9 * kMaxNumberBytes, [&](BitCursor& out) {
    const bool is_at_rest = paces_[row] == 0 && rises_[row] == 0;
    out.PutFlag(!is_at_rest);
    if (is_at_rest) return;
    for (const auto& [last, second, third] : recent_) {
      out.PutSigned(last[row], 1);
      out.PutSigned(second[row] - last[row]);
      out.PutSigned(third[row] - last[row]);
    }
    out.Put(paces_[row] % 3, 2);
    out.PutUnsigned(rises_[row]);
    if (rises_[row] % 3 != 0) out.PutSigned(last_rise_[row]);
  });
}

void MotionHistory::Read(BitReader& in, size_t row) {
  Reset(row);
  if (!in.GetFlag()) return;
  for (auto& [last, second, third] : recent_) {
    const int64_t newest = in.GetSigned(1);
    last[row] = Clamp(newest);
    second[row] = Clamp(newest + in.GetSigned());
    third[row] = Clamp(newest + in.GetSigned());
  }
  int paces = 0;
  for (size_t age = 0; age < 3; ++age)
    paces = paces * 3 + std::max(Pace(recent_[0][age][row]), Pace(recent_[1][age][row]));
  paces_[row] = static_cast<int16_t>(paces * 3 + in.Get(2) % 3);
  rises_[row] = static_cast<int16_t>(in.GetUnsigned() % kVerticalContexts);
  if (rises_[row] % 3 != 0) last_rise_[row] = Clamp(in.GetSigned());
}

}  // namespace throng
