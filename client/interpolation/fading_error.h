// Hides a jump in what is drawn: the difference is added back, and then fades. Time counts in frames.
#pragma once

#include <cmath>

#include "common/movement/geometry.h"

namespace throng {

// That share of the way from one to the other, or beyond.
inline Pose Blend(const Pose& from, const Pose& to, double share) {
  constexpr int64_t kWhole = 1 << 16;
  return Between(from, to, RoundToInteger(share * kWhole), kWhole);
}

class FadingError {
 public:
  static constexpr double kUsualHalfLife = 3;
  // A longer jump is shown as it is.
  static constexpr int32_t kMaxLength = 5 * kUnitsPerMetre;

  // What would have been drawn at `from` is now at `to`.
  void Hide(const Pose& from, const Pose& to, double now, double half_life = kUsualHalfLife) {
    if (from == to) return;
    const Pose shown = AddTo(from, now);
    const Vec3& a = shown.position;
    const Vec3& b = to.position;
    since_ = now;
    half_life_ = half_life;
    error_ = DistanceBetween(a, b) > kMaxLength ? Pose{}
                                                : Pose{{a.x - b.x, a.y - b.y, a.z - b.z},
                                                       static_cast<Angle>(shown.yaw - to.yaw),
                                                       static_cast<Angle>(shown.pitch - to.pitch)};
  }

  Pose AddTo(const Pose& pose, double now) const {
    const double half_lives = std::max(now - since_, 0.0) / half_life_;
    if (half_lives > kHalfLivesToNothing) return pose;
    const auto [left, yaw, pitch] = Blend({}, error_, std::exp2(-half_lives));
    const Vec3& at = pose.position;
    return {{ClampToWorld(at.x + left.x), ClampToWorld(at.y + left.y), ClampToWorld(at.z + left.z)},
            static_cast<Angle>(pose.yaw + yaw),
            static_cast<Angle>(pose.pitch + pitch)};
  }

 private:
  static constexpr double kHalfLivesToNothing = 17;

  Pose error_;
  double since_ = 0;
  double half_life_ = kUsualHalfLife;
};

}  // namespace throng
