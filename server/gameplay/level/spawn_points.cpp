#include "server/gameplay/level/spawn_points.h"

#include "common/collision/casts.h"
#include "common/movement/geometry.h"
#include "common/movement/movement.h"

namespace throng {
namespace {

constexpr int kMaxSpawnTries = 32;

}  // namespace

void SpawnPoints::SetOpen(std::span<const SpawnPoint> points, bool is_open) {
  std::erase_if(open_, [&](const SpawnPoint* point) {
    return !std::less{}(point, points.data()) && std::less{}(point, points.data() + points.size());
  });
  for (const SpawnPoint& point : is_open ? points : points.first(0)) open_.push_back(&point);
}

Pose SpawnPoints::Pick(TypeId type) {
  const MovementTuning tuning = world_.Game().Type(type).movement.value_or(MovementTuning{});
  if (open_.empty()) return {PickLowest(tuning)};
  const SpawnPoint& point = *open_[random_.Below(static_cast<uint32_t>(open_.size()))];
  return {PickNear(point, tuning), point.pose.yaw};
}

// The radius is in metres.
Vec3 SpawnPoints::PickAround(Vec3 centre, double radius) {
  for (;;) {
    const double x = random_.Between(-1, 1);
    const double y = random_.Between(-1, 1);
    if (x * x + y * y <= 1)
      return world_.Game().bounds.Clamp(int64_t{centre.x} + FromMetres(x * radius),
                                        int64_t{centre.y} + FromMetres(y * radius), centre.z);
  }
}

// Not beyond a wall, nor over an edge.
Vec3 SpawnPoints::PickNear(const SpawnPoint& point, const MovementTuning& tuning) {
  const Terrain terrain = world_.GetTerrain();
  const auto eyes_at = [&](Vec3 feet) { return Cylinder{feet, 0, tuning.height}.Eyes(); };
  const auto room_under = [&](Vec3 at) {
    return RoomUnder(terrain, tuning, {at.x, at.y, std::max(at.z, terrain.GroundAt(at).height)});
  };
  const Vec3 centre = room_under(point.pose.position).value_or(point.pose.position);
  for (int tries = 0; tries < kMaxSpawnTries && point.radius > 0; ++tries) {
    const Vec3 around = PickAround(centre, ToMetres(point.radius));
    const int64_t slack =
        std::min<int64_t>(DistanceBetween(around, centre) * tuning.walkable_rise / kUnitsPerMetre,
                          tuning.height - tuning.step_height);
    const std::optional<Vec3> room = room_under(Shifted(around, 0, 0, slack));
    const bool is_on_ground =
        room && room->z == terrain.GroundAt(*room).height && centre.z == terrain.GroundAt(centre).height;
    if (room && (is_on_ground || room->z >= centre.z - slack - tuning.step_height) &&
        IsClear(terrain, eyes_at(centre), eyes_at(*room)))
      return *room;
  }
  return centre;
}

// Where there is no room it looks ever further.
Vec3 SpawnPoints::PickLowest(const MovementTuning& tuning) {
  const Terrain terrain = world_.GetTerrain();
  double radius = ToMetres(world_.Game().spawn_radius);
  for (int tries = 0; tries < 4 * kMaxSpawnTries; ++tries) {
    if (const std::optional<Vec3> room = LowestRoomAt(terrain, tuning, PickAround({}, radius))) return *room;
    if (tries >= kMaxSpawnTries) radius += radius / 16 + 0.25;
  }
  return world_.Game().bounds.Clamp(0, 0, 0);
}

}  // namespace throng
