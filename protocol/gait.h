// A background actor's last few steps. Its next is guessed to be like the last, and they are the context that
// says how sure that is.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "protocol/bits.h"

namespace throng {

// Cells are so coarse that a steady runner steps 2, 1, 2, 2, 1. Odds that are learnt for each such pattern
// foresee more than a filter of position and velocity does, and have no constant to tune.
class Gait {
 public:
  static constexpr size_t kMoveContexts = 82;
  static constexpr size_t kHorizontalContexts = 81;
  static constexpr size_t kVerticalContexts = 27;

  using Steps = std::array<int32_t, 3>;

  struct Guess {
    int32_t step = 0;
    int32_t forward = 1;  // the sign of the way that it has been going
    size_t context = 0;
  };

  size_t MoveContext() const { return rises_ % 3 != 0 ? kMoveContexts - 1 : paces_; }

  Guess Horizontal(size_t axis) const {
    const auto [last, second, third] = steps_[axis];
    const int32_t forward = 4 * last + 2 * second + third < 0 ? -1 : 1;
    const auto order = [&, now = last](int32_t earlier) {
      return std::clamp((earlier - now) * forward, -1, 1) + 1;
    };
    return {last, forward,
            static_cast<size_t>(((Pace(last) * 3 + order(second)) * 3 + order(third)) * 3 +
                                Pace(steps_[1 - axis][0]))};
  }

  Guess Vertical() const { return {std::abs(last_rise_) > 1 ? last_rise_ : 0, 1, rises_}; }

  void Observe(const Steps& steps) {
    for (size_t axis = 0; axis < steps_.size(); ++axis)
      steps_[axis] = {Clamp(steps[axis]), steps_[axis][0], steps_[axis][1]};
    paces_ = static_cast<uint8_t>(paces_ / 3 + 27 * std::max(Pace(steps_[0][0]), Pace(steps_[1][0])));
    last_rise_ = Clamp(steps[2]);
    rises_ = static_cast<uint8_t>(rises_ % 9 * 3 + (steps[2] > 0 ? 1 : 0) + (steps[2] < 0 ? 2 : 0));
  }

  bool IsAtRest() const { return paces_ == 0 && rises_ == 0; }

  // A flag that it is not at rest; each axis's last step, and how the two before differ from it; the oldest
  // pace; the rises; the last of those in full, unless it is 0. Numbers are in Exp-Golomb.
  void Write(BitWriter& out) const {
    out.PutFlag(!IsAtRest());
    if (IsAtRest()) return;
    for (const auto [last, second, third] : steps_) {
      out.PutSigned(last, 1);
      out.PutSigned(second - last);
      out.PutSigned(third - last);
    }
    out.Put(paces_ % 3, 2);
    out.PutUnsigned(rises_);
    if (rises_ % 3 != 0) out.PutSigned(last_rise_);
  }

  static Gait Read(BitReader& in) {
    Gait gait;
    if (!in.GetFlag()) return gait;
    for (auto& steps : gait.steps_) {
      const int64_t last = in.GetSigned(1);
      steps = {Clamp(last), Clamp(last + in.GetSigned()), Clamp(last + in.GetSigned())};
    }
    int paces = 0;
    for (size_t age = 0; age < 3; ++age)
      paces = paces * 3 + std::max(Pace(gait.steps_[0][age]), Pace(gait.steps_[1][age]));
    gait.paces_ = static_cast<uint8_t>(paces * 3 + in.Get(2) % 3);
    gait.rises_ = static_cast<uint8_t>(in.GetUnsigned() % kVerticalContexts);
    if (gait.rises_ % 3 != 0) gait.last_rise_ = Clamp(in.GetSigned());
    return gait;
  }

 private:
  static int16_t Clamp(int64_t step) {
    return static_cast<int16_t>(std::clamp<int64_t>(step, -INT16_MAX, INT16_MAX));
  }
  static int Pace(int step) { return std::min(std::abs(step), 2); }

  std::array<std::array<int16_t, 3>, 2> steps_{};  // newest first
  int16_t last_rise_ = 0;
  uint8_t paces_ = 0;  // of the faster axis in the last four rounds, in base 3, newest first
  uint8_t rises_ = 0;  // the signs of the last three, in base 3, newest last
};

}  // namespace throng
