// Where a near actor will be, from two snapshots that the client has.
//
// Height and angles go on as they went between the two. So does a move on the ground, unless the actor went
// the way that it faced. Then only its speed is kept, and its new yaw, which is decoded first, gives the way.
// The axis that lies nearer to that way is coded first, and if it shows that the speed has changed, the other
// follows suit.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numbers>

#include "protocol/pose_delta.h"

namespace throng {

// 16,384 times the cosine and the sine of an angle, to the nearest of 2,048 to the turn.
class Heading {
 public:
  static constexpr int kBits = 14;

  explicit Heading(Angle angle) : x(Sine(angle + kHalfTurn / 2U)), y(Sine(angle)) {}

  int64_t x;
  int64_t y;

 private:
  static constexpr size_t kSteps = 2048;
  static constexpr auto kSines = [] {
    std::array<int16_t, kSteps> sines{};
    for (size_t step = 0; step < kSteps / 2; ++step) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(step) / kSteps;
      double sum = 1;
      for (int n = 25; n > 1; n -= 2) sum = 1 - angle * angle * sum / (n * (n - 1));
      sines[step] = static_cast<int16_t>(RoundToInteger(angle * sum * (1 << kBits)));
      sines[step + kSteps / 2] = static_cast<int16_t>(-sines[step]);
    }
    return sines;
  }();

  static int64_t Sine(unsigned angle) { return kSines[(angle + 16) / 32 % kSteps]; }
};

class Prediction {
 public:
  // The lead over the span, times 2^16.
  static constexpr int64_t RatioOf(Baseline baseline) {
    return baseline.span == 0 ? 0 : (int64_t{baseline.lead} << 16) / baseline.span;
  }

  // `older` is null for an actor that the older snapshot lacks. It is taken to go the way that it faces.
  Prediction(const QuantisedPose& base, const QuantisedPose* older, int64_t ratio,
             const PosePrecision& precision)
      : base_(base), precision_(precision) {
    if (older == nullptr) return;
    context_ = kResting;
    faces_ = false;
    if (*older == base) return;

    const auto moved = [](int32_t from, int32_t to) {
      return std::clamp(int64_t{to} - from, -kMaxMove, kMaxMove);
    };
    const auto ahead = [ratio](int64_t fine) { return fine * ratio >> 16; };
    const int64_t x = moved(older->cell.x, base.cell.x);
    const int64_t y = moved(older->cell.y, base.cell.y);
    const int64_t z = moved(older->cell.z, base.cell.z);
    const int32_t turned = Turn(older->yaw, base.yaw, precision.yaw_bits);
    const Heading way = HalfwayFrom(older->yaw, turned);
    const int64_t along = (x * way.x + y * way.y) >> (Heading::kBits - kFineBits);
    const int64_t across = (y * way.x - x * way.y) >> (Heading::kBits - kFineBits);
    // A cell for the rounding of the positions, half a step for that of the yaw, and a quarter of the turn.
    const int64_t slack = kCell + (std::abs(along) * (2 + std::abs(turned)) * 25 / 16 >> precision.yaw_bits);
    faces_ = precision.yaw_bits > 0 && std::abs(along) > kCell && std::abs(across) <= slack;

    ground_ = {ahead(faces_ ? along : x * kCell), ahead(y * kCell)};
    rise_ = Round(ahead(z * kCell));
    turn_ = Round(ahead(turned * kCell));
    tilt_ = Round(ahead(Turn(older->pitch, base.pitch, precision.pitch_bits) * kCell));
    context_ = kMoving + (turned != 0 ? 1 : 0) + (z != 0 ? 2 : 0) + (faces_ ? 4 : 0);
  }

  // Below kMotionContexts.
  size_t Context() const { return context_; }
  bool IsResting() const { return context_ == kResting; }

  Residual MissOf(const QuantisedPose& actual) const {
    const Aim aim = AimAt(actual.yaw);
    const int32_t x = WrappingAdd(actual.cell.x, -int64_t{base_.cell.x});
    const int32_t y = WrappingAdd(actual.cell.y, -int64_t{base_.cell.y});
    const int32_t first = aim.y_first ? y : x;
    return {
        .axes = {WrappingAdd(first, -Round(aim.first)), WrappingAdd(aim.y_first ? x : y, -aim.Second(first)),
                 WrappingAdd(actual.cell.z, -(base_.cell.z + rise_)),
                 Turn(base_.yaw + turn_, actual.yaw, precision_.yaw_bits)},
        .pitch = Turn(base_.pitch + tilt_, actual.pitch, precision_.pitch_bits)};
  }

  QuantisedPose With(const Residual& miss) const {
    const auto yaw = static_cast<uint16_t>((base_.yaw + turn_ + miss.axes[3]) & LowBits(precision_.yaw_bits));
    const Aim aim = AimAt(yaw);
    const int32_t first = WrappingAdd(miss.axes[0], Round(aim.first));
    const int32_t second = WrappingAdd(miss.axes[1], aim.Second(first));
    return {{WrappingAdd(base_.cell.x, aim.y_first ? second : first),
             WrappingAdd(base_.cell.y, aim.y_first ? first : second),
             WrappingAdd(base_.cell.z, rise_ + miss.axes[2])},
            yaw,
            static_cast<uint16_t>((base_.pitch + tilt_ + miss.pitch) & LowBits(precision_.pitch_bits))};
  }

 private:
  static constexpr size_t kUnknown = 0;
  static constexpr size_t kResting = 1;
  static constexpr size_t kMoving = 2;

  // Guesses count in 256ths of a cell, or of an angle's step.
  static constexpr int kFineBits = 8;
  static constexpr int64_t kCell = 1 << kFineBits;
  static constexpr int64_t kMaxMove = 1 << 20;

  // The move on the ground's two axes, in the order in which they are coded.
  struct Aim {
    int64_t first = 0;
    int64_t second = 0;
    int64_t run = 1;  // the way's share of each
    int64_t rise = 0;
    bool y_first = false;

    int64_t Second(int32_t moved_first) const {
      const int64_t surprise = moved_first * kCell - first;
      return Round(std::abs(surprise) > kCell * 3 / 2 ? second + surprise * rise / run : second);
    }
  };

  // Halves go towards zero: a mover is likelier to fall short of a straight line than to outrun it.
  static int64_t Round(int64_t fine) { return (fine + kCell / 2 - (fine > 0 ? 1 : 0)) >> kFineBits; }

  // The short way round.
  static int32_t Turn(int64_t from, int64_t to, int bits) {
    return static_cast<int16_t>(static_cast<uint64_t>(to - from) << (16 - bits)) >> (16 - bits);
  }

  Heading HalfwayFrom(uint16_t yaw, int32_t turn) const {
    return Heading(
        static_cast<Angle>(static_cast<uint32_t>(2 * yaw + turn) << (16 - precision_.yaw_bits) >> 1));
  }

  Aim AimAt(uint16_t yaw) const {
    if (!faces_) return {ground_[0], ground_[1]};
    const Heading way = HalfwayFrom(base_.yaw, Turn(base_.yaw, yaw, precision_.yaw_bits));
    const bool y_first = std::abs(way.y) > std::abs(way.x);
    const int64_t run = y_first ? way.y : way.x;
    const int64_t rise = way.x + way.y - run;
    return {ground_[0] * run >> Heading::kBits, ground_[0] * rise >> Heading::kBits, run, rise, y_first};
  }

  QuantisedPose base_;
  PosePrecision precision_;
  size_t context_ = kUnknown;
  bool faces_ = true;
  std::array<int64_t, 2> ground_{};  // x and y; or if it faces its way, first the length of the move
  int64_t rise_ = 0;
  int64_t turn_ = 0;
  int64_t tilt_ = 0;
};

}  // namespace throng
