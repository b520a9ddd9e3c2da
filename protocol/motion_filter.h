// Guesses a background actor's next cell from its past ones.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "protocol/bits.h"

namespace throng {

// Cells are coarse, so the last step alone is a noisy velocity. On each horizontal axis an alpha-beta
// filter estimates where in its cell the actor is and how fast it moves, in sixteenths of a cell. Height
// changes seldom and in patterns, such as a jump's, so there the last three steps are the context.
class MotionFilter {
 public:
  static constexpr size_t kSpeedClasses = 4;
  static constexpr size_t kMoveContexts = kSpeedClasses * 5;
  static constexpr size_t kHorizontalContexts = kSpeedClasses * 4;
  static constexpr size_t kVerticalContexts = 27;

  using Steps = std::array<int32_t, 3>;

  struct Guess {
    int32_t step = 0;
    int32_t lean = 1;  // the sign that a miss most likely has
    size_t context = 0;
  };

  size_t MoveContext() const { return SpeedClass() * 5 + std::min<size_t>(still_rounds_, 4); }

  Guess Horizontal(size_t axis) const {
    const int32_t ahead = axes_[axis].offset + axes_[axis].velocity;
    const int32_t step = (ahead + kCell / 2) >> kCellBits;
    const int32_t fraction = ahead - step * kCell;
    const auto nearness_to_edge = static_cast<size_t>(std::min(std::abs(fraction) / 2, 3));
    return {step, fraction < 0 ? -1 : 1, SpeedClass() * 4 + nearness_to_edge};
  }

  Guess Vertical() const { return {std::abs(last_rise_) > 1 ? last_rise_ : 0, 1, rises_}; }

  void Observe(const Steps& steps) {
    const bool moved = steps != Steps{};
    if (!moved && IsAtRest()) return;
    const int32_t gain = SpeedClass() == 1 ? 5 : 8;
    for (size_t axis = 0; axis < axes_.size(); ++axis) axes_[axis].Observe(Clamp(steps[axis]), gain);
    last_rise_ = Clamp(steps[2]);
    rises_ = static_cast<uint8_t>((rises_ * 3 + (steps[2] > 0 ? 1 : 0) + (steps[2] < 0 ? 2 : 0)) %
                                  kVerticalContexts);
    still_rounds_ = moved ? 0 : static_cast<uint8_t>(still_rounds_ + 1);
    if (IsAtRest()) *this = {};
  }

  void Write(BitWriter& out) const {
    out.PutUnsigned(still_rounds_);
    if (IsAtRest()) return;
    for (const Axis& axis : axes_) {
      out.Put(ZigZag(axis.offset), kCellBits);
      out.PutSigned(axis.velocity, kCellBits);
    }
    out.PutUnsigned(rises_);
    out.PutSigned(last_rise_);
  }

  static MotionFilter Read(BitReader& in) {
    MotionFilter filter;
    filter.still_rounds_ = static_cast<uint8_t>(std::min<uint32_t>(in.GetUnsigned(), kRoundsToRest));
    if (filter.IsAtRest()) return filter;
    for (Axis& axis : filter.axes_) {
      axis.offset = UnZigZag(in.Get(kCellBits));
      axis.velocity = std::clamp(in.GetSigned(kCellBits), -kMaxVelocity, kMaxVelocity);
    }
    filter.rises_ = static_cast<uint8_t>(in.GetUnsigned() % kVerticalContexts);
    filter.last_rise_ = Clamp(in.GetSigned());
    return filter;
  }

  bool operator==(const MotionFilter&) const = default;

 private:
  static constexpr int kCellBits = 4;
  static constexpr int32_t kCell = 1 << kCellBits;
  static constexpr int32_t kMaxStep = 1 << 16;
  static constexpr int32_t kMaxVelocity = kMaxStep * kCell;
  static constexpr uint8_t kRoundsToRest = 6;

  struct Axis {
    int32_t offset = 0;
    int32_t velocity = 0;

    // `gain` is in sixteenths. A miss of several cells is no rounding noise, and is believed whole.
    void Observe(int32_t step, int32_t gain) {
      const int32_t miss = step * kCell - offset - velocity;
      const bool sudden = std::abs(miss) > 3 * kCell;
      offset = sudden ? 0 : std::clamp(-miss * (13 - gain) / kCell, -7, 7);
      velocity =
          sudden ? step * kCell : std::clamp(velocity + miss * gain / kCell, -kMaxVelocity, kMaxVelocity);
    }
    bool operator==(const Axis&) const = default;
  };

  static int32_t Clamp(int32_t step) { return std::clamp(step, -kMaxStep, kMaxStep); }
  bool IsAtRest() const { return still_rounds_ >= kRoundsToRest; }

  size_t SpeedClass() const {
    const int32_t speed = std::abs(axes_[0].velocity) + std::abs(axes_[1].velocity);
    return (speed > 0 ? 1 : 0) + (speed > kCell ? 1 : 0) + (speed > 4 * kCell ? 1 : 0);
  }

  std::array<Axis, 2> axes_{};
  int32_t last_rise_ = 0;
  uint8_t rises_ = 0;  // the signs of the last three, in base 3
  uint8_t still_rounds_ = kRoundsToRest;
};

}  // namespace throng
