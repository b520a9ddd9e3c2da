// The Character's part that frees it when it has been put inside something, or a collider has moved into it.
#include "common/collision/casts.h"
#include "common/movement/character.h"

namespace throng {
namespace {

// A corner takes two pushes, and a narrow one more.
constexpr int kMaxPushes = 4;
constexpr int kEscapeDirections = 8;

}  // namespace

// A collider never pushes it through a map. If that leaves it nowhere, the collider passes through it.
void Character::Settle() {
  position_.z = std::max(position_.z, terrain_.GroundAt(position_).height);
  footing_ = FootingAt(position_);
  Remember(0);
  if (footing_.floor.height <= position_.z &&
      !surroundings_.IsInsideBlock(Shifted(position_, 0, 0, tuning_.height / 2)))
    return;

  std::optional<Vec3> room = FitAt(position_);
  if (!room) room = WayOffWalls();
  if (!room) room = NearestRoom(2 * int64_t{tuning_.radius} + tuning_.height, true);
  if (!room && terrain_.colliders != nullptr) {
    terrain_ = terrain_.WithoutColliders();
    return Settle();
  }
  if (!room) room = NearestRoom(2 * int64_t{kMaxGeometryLength}, false);
  position_ = room.value_or(position_);
  footing_ = FootingAt(position_);
  if (room) return;
  footing_ = {.floor = {position_.z}, .rim = position_.z, .ceiling = Head()};
}

bool Character::IsInSight(Vec3 feet) const {
  return IsClear(terrain_.WithoutColliders(), Shifted(position_, 0, 0, tuning_.height / 2),
                 Shifted(feet, 0, 0, tuning_.height / 2));
}

std::optional<Vec3> Character::WayOffWalls() {
  Vec3 point = position_;
  for (int push = 0; push < kMaxPushes; ++push) {
    Cover(point, tuning_.radius + Walls::kMargin, 0, 0);
    const std::optional<Planar> way =
        Walls(surroundings_, point, tuning_.radius, 0, {int64_t{point.z} + tuning_.step_height, Head()})
            .WayOut();
    if (!way) break;
    point = Moved(point, *way);
  }
  const std::optional<Vec3> room = FitAt(point);
  return room && IsInSight(*room) ? room : std::nullopt;
}

// It tries places on ever larger spheres.
std::optional<Vec3> Character::NearestRoom(int64_t farthest, bool stays_in_sight) {
  for (int64_t distance = tuning_.radius / 4; distance <= farthest; distance += distance / 4 + 1) {
    for (int way = 0; way < kEscapeDirections + 2; ++way) {
      const Planar across =
          way < kEscapeDirections
              ? Rotate({distance, 0},
                       DirectionOfYaw(static_cast<Angle>(way * 2 * kHalfTurn / kEscapeDirections)))
              : Planar{};
      const int64_t up = way < kEscapeDirections ? 0 : distance * (way == kEscapeDirections ? 1 : -1);
      const std::optional<Vec3> room = FitAt(Shifted(position_, across.x, across.y, up));
      if (room && (!stays_in_sight || IsInSight(*room))) return room;
    }
  }
  return std::nullopt;
}

}  // namespace throng
