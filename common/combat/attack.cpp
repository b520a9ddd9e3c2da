#include "common/combat/attack.h"

#include <algorithm>
#include <cstdlib>

#include "common/movement/geometry.h"

namespace throng {
namespace {

// From a rectangle that runs from the origin along +X.
int64_t DistanceFromStrip(Planar point, int64_t length, int64_t half_width) {
  return LengthOf({point.x - std::clamp<int64_t>(point.x, 0, length),
                   point.y - std::clamp(point.y, -half_width, half_width)});
}

}  // namespace

PlacedShape::PlacedShape(const HitShape& shape, const Pose& attacker)
    : shape_(shape),
      from_(attacker.position),
      facing_(DirectionOfYaw(attacker.yaw)),
      edge_(DirectionOfYaw(shape.half_arc)) {}

bool PlacedShape::Touches(Vec3 target, int32_t radius, int32_t height) const {
  if (!IsBetween(int64_t{target.z} - from_.z, -height, shape_.height)) return false;
  Planar local = Unrotate({int64_t{target.x} - from_.x, int64_t{target.y} - from_.y}, facing_);
  if (shape_.width > 0) return DistanceFromStrip(local, shape_.reach, shape_.width / 2) <= radius;

  // A sector is the same on both sides, so only its left edge matters.
  local.y = std::abs(local.y);
  const Planar from_edge = Unrotate(local, edge_);
  const bool within_arc =
      shape_.half_arc == kHalfTurn || (from_edge.y <= 0 && (shape_.half_arc > 0 || local.x >= 0));
  return (within_arc ? LengthOf(local) - shape_.reach : DistanceFromStrip(from_edge, shape_.reach, 0)) <=
         radius;
}

Amount PowerOf(const AttackDefinition& attack, int32_t held) {
  const int64_t full = int64_t{attack.charge_steps} * kScaleOfOne;
  if (full == 0) return kAmountOfOne;
  return kAmountOfOne + (attack.full_power - kAmountOfOne) * std::min<int64_t>(held, full) / full;
}

}  // namespace throng
