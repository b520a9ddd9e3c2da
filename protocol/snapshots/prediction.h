// Where a near actor will be, from two snapshots that the client has.
//
// Height and angles go on as they went between the two. So does a move on the ground, unless the actor went
// the way that it faced. Then only its speed is kept, and its new yaw, which is decoded first, gives the way.
// The axis that lies nearer to that way is coded first, and if it shows that the speed has changed, the other
// follows suit.
//
// It is in 32 bits and has no branches, so that a loop over many actors becomes vector code.
#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numbers>

#include "protocol/snapshots/actor_state.h"
#include "protocol/snapshots/pose_delta.h"

namespace throng {

// 16,384 times the cosine and the sine of an angle, to the nearest of 2,048 to the turn.
class Heading {
 public:
  static constexpr int kBits = 14;

  explicit Heading(uint32_t angle) : both_(kPairs[static_cast<int32_t>((angle + 16) / 32 % kAngles)]) {}

  int32_t X() const { return both_ >> 16; }
  int32_t Y() const { return both_ << 16 >> 16; }

 private:
  static constexpr uint32_t kAngles = 2048;
  static constexpr auto kPairs = [] {
    std::array<int16_t, kAngles> sines{};
    for (size_t index = 0; index < kAngles / 2; ++index) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(index) / kAngles;
      double sum = 1;
      for (int n = 25; n > 1; n -= 2) sum = 1 - angle * angle * sum / (n * (n - 1));
      sines[index] = static_cast<int16_t>(RoundToInteger(angle * sum * (1 << kBits)));
      sines[index + kAngles / 2] = static_cast<int16_t>(-sines[index]);
    }
    std::array<int32_t, kAngles> pairs{};
    for (size_t index = 0; index < kAngles; ++index)
      pairs[index] = sines[(index + kAngles / 4) % kAngles] << 16 | static_cast<uint16_t>(sines[index]);
    return pairs;
  }();

  int32_t both_;
};

// A quantised pose whose numbers are all of one width.
struct WidePose {
  int32_t x, y, z, yaw, pitch;
};

class Prediction {
 public:
  static constexpr int32_t kResting = 1;  // as a context

  // The lead over the span, times 2^16.
  static constexpr int32_t RatioOf(Baseline baseline) {
    return baseline.span == 0 ? 0 : (baseline.lead << 16) / baseline.span;
  }

  // With a ratio of 0 there is no older pose, and the actor is taken to go the way that it faces.
  [[gnu::always_inline]] Prediction(WidePose base, WidePose older, int32_t ratio, int32_t yaw_bits,
                                    int32_t pitch_bits)
      : base_(base), yaw_spare_(16 - yaw_bits), pitch_spare_(16 - pitch_bits) {
    const int32_t x = Within(WrappingSubtract(base.x, older.x), kMaxMove);
    const int32_t y = Within(WrappingSubtract(base.y, older.y), kMaxMove);
    const int32_t z = Within(WrappingSubtract(base.z, older.z), kMaxMove);
    const int32_t turned = Turn(older.yaw, base.yaw, yaw_spare_);
    const int32_t tilted = Turn(older.pitch, base.pitch, pitch_spare_);
    const Heading way = HalfwayFrom(older.yaw, turned);
    const int32_t along = (x * way.X() + y * way.Y()) >> (Heading::kBits - kFineBits);
    const int32_t across = (y * way.X() - x * way.Y()) >> (Heading::kBits - kFineBits);
    // A cell for the rounding of the positions, half a resolution for that of the yaw, and a quarter of the
    // turn.
    const int32_t slack = kCell + ScaleWide(std::abs(along), (2 + std::abs(turned)) * 25 << yaw_spare_, 20);
    const Mask is_known = Above(ratio, 0);
    faces_ =
        ~is_known | (Above(yaw_bits, 0) & Above(std::abs(along), kCell) & ~Above(std::abs(across), slack));

    const auto ahead = [ratio](int32_t whole) { return Scale(ratio, whole, 16 - kFineBits); };
    ground_first_ = ScaleWide(Pick(faces_, along, x * kCell), ratio, 16);
    ground_second_ = ahead(y);
    rise_ = Round(ahead(z));
    turn_ = Round(ahead(turned));
    tilt_ = Round(ahead(tilted));
    const int32_t moving = kMoving + (NonZero(turned) & 1) + (NonZero(z) & 2) + (faces_ & 4);
    context_ = is_known & Pick(NonZero(x | y | z | turned | tilted), moving, kResting);
  }

  // Below kMotionContexts. It is 0 without an older pose.
  int32_t Context() const { return context_; }

  [[gnu::always_inline]] Residual MissOf(WidePose actual) const {
    const Aim aim = AimAt(actual.yaw);
    const int32_t x = WrappingSubtract(actual.x, base_.x);
    const int32_t y = WrappingSubtract(actual.y, base_.y);
    const int32_t first = Pick(aim.y_first, y, x);
    return {.axes = {WrappingSubtract(first, Round(aim.first)),
                     WrappingSubtract(Pick(aim.y_first, x, y), aim.Second(first)),
                     WrappingSubtract(WrappingSubtract(actual.z, base_.z), rise_),
                     Turn(base_.yaw + turn_, actual.yaw, yaw_spare_)},
            .pitch = Turn(base_.pitch + tilt_, actual.pitch, pitch_spare_)};
  }

  [[gnu::always_inline]] WidePose With(const Residual& miss) const {
    const int32_t yaw = WrappingAdd(base_.yaw + turn_, miss.axes[3]) & 0xffff >> yaw_spare_;
    const Aim aim = AimAt(yaw);
    const int32_t first = WrappingAdd(miss.axes[0], Round(aim.first));
    const int32_t second = WrappingAdd(miss.axes[1], aim.Second(first));
    return {WrappingAdd(base_.x, Pick(aim.y_first, second, first)),
            WrappingAdd(base_.y, Pick(aim.y_first, first, second)),
            WrappingAdd(WrappingAdd(base_.z, rise_), miss.axes[2]), yaw,
            WrappingAdd(base_.pitch + tilt_, miss.pitch) & 0xffff >> pitch_spare_};
  }

 private:
  static constexpr int32_t kMoving = 2;

  // Guesses count in 256ths of a cell, or of an angle's resolution. The two limits keep them within 32 bits.
  static constexpr int kFineBits = 8;
  static constexpr int32_t kCell = 1 << kFineBits;
  static constexpr int32_t kMaxMove = 1 << 15;
  static constexpr int32_t kMaxSurprise = 1 << 20;

  using Mask = int32_t;  // all ones for true

  // The move on the ground's two axes, in the order in which they are coded.
  struct Aim {
    int32_t first;
    int32_t second;
    int32_t run;  // the way's share of each
    int32_t rise;
    Mask y_first;

    // Processors divide vectors only in floating point. These numbers are small enough for that to be exact.
    int32_t Second(int32_t moved_first) const {
      const int32_t surprise = Within(moved_first, kMaxSurprise) * kCell - first;
      const double heeded = surprise & Above(std::abs(surprise), kCell * 3 / 2);
      return Round(second + static_cast<int32_t>(heeded * rise / run));
    }
  };

  static Mask Above(int32_t a, int32_t b) { return (b - a) >> 31; }
  static Mask NonZero(int32_t value) { return (value | -value) >> 31; }
  static int32_t Pick(Mask mask, int32_t if_so, int32_t if_not) { return if_not ^ ((if_so ^ if_not) & mask); }
  static int32_t Within(int32_t value, int32_t limit) { return std::max(std::min(value, limit), -limit); }

  // Both give the product, shifted down. The first is far quicker in vectors, but `factor << shift` must fit.
  static int32_t Scale(int32_t value, int32_t factor, int shift) {
    return (value >> shift) * factor + ((value & ((1 << shift) - 1)) * factor >> shift);
  }
  static int32_t ScaleWide(int32_t value, int32_t factor, int shift) {
    return static_cast<int32_t>(static_cast<uint64_t>(int64_t{value} * factor) >> shift);
  }

  // Halves go towards zero: a mover is likelier to fall short of a straight line than to outrun it.
  static int32_t Round(int32_t fine) { return (fine + kCell / 2 + Above(fine, 0)) >> kFineBits; }

  // The short way round.
  static int32_t Turn(int32_t from, int32_t to, int32_t spare) {
    return (to - from) << 16 << spare >> 16 >> spare;
  }

  Heading HalfwayFrom(int32_t yaw, int32_t turn) const {
    return Heading(static_cast<uint32_t>(2 * yaw + turn) << yaw_spare_ >> 1);
  }

  [[gnu::always_inline]] Aim AimAt(int32_t yaw) const {
    const Heading way = HalfwayFrom(base_.yaw, Turn(base_.yaw, yaw, yaw_spare_));
    const Mask y_first = faces_ & Above(std::abs(way.Y()), std::abs(way.X()));
    const int32_t run = Pick(faces_, Pick(y_first, way.Y(), way.X()), 1 << Heading::kBits);
    const int32_t rise = faces_ & Pick(y_first, way.X(), way.Y());
    return {Scale(ground_first_, run, Heading::kBits),
            Pick(faces_, Scale(ground_first_, rise, Heading::kBits), ground_second_), run, rise, y_first};
  }

  WidePose base_;
  int32_t yaw_spare_;  // the bits of 16 that the angle does not use
  int32_t pitch_spare_;
  int32_t context_;
  Mask faces_;
  int32_t ground_first_;  // x and y; or if it faces its way, first the length of the move
  int32_t ground_second_;
  int32_t rise_;
  int32_t turn_;
  int32_t tilt_;
};

}  // namespace throng
