#include "common/attack.h"

#include <algorithm>
#include <cstdlib>

#include "common/geometry.h"

namespace throng {
namespace {

// From a rectangle that runs from the origin along +X.
int64_t DistanceFromStrip(Planar point, int64_t length, int64_t half_width) {
  return LengthOf({point.x - std::clamp<int64_t>(point.x, 0, length),
                   point.y - std::clamp(point.y, -half_width, half_width)});
}

}  // namespace

bool Touches(const HitShape& shape, const Pose& attacker, Vec3 target, int32_t radius, int32_t height) {
  const Vec3& from = attacker.position;
  if (!IsBetween(int64_t{target.z} - from.z, -height, shape.height)) return false;
  Planar local =
      Unrotate({int64_t{target.x} - from.x, int64_t{target.y} - from.y}, DirectionOfYaw(attacker.yaw));
  if (shape.width > 0) return DistanceFromStrip(local, shape.reach, shape.width / 2) <= radius;

  // A sector is the same on both sides, so only its left edge matters.
  local.y = std::abs(local.y);
  const Planar from_edge = Unrotate(local, DirectionOfYaw(shape.half_arc));
  const bool within_arc =
      shape.half_arc == kHalfTurn || (from_edge.y <= 0 && (shape.half_arc > 0 || local.x >= 0));
  return (within_arc ? LengthOf(local) - shape.reach : DistanceFromStrip(from_edge, shape.reach, 0)) <=
         radius;
}

Amount PowerOf(const AttackDefinition& attack, int32_t held) {
  const int64_t full = int64_t{attack.charge_steps} * kScaleOfOne;
  if (full == 0) return kAmountOfOne;
  return kAmountOfOne + (attack.full_power - kAmountOfOne) * std::min<int64_t>(held, full) / full;
}

}  // namespace throng
