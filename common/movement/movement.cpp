#include "common/movement/movement.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "common/base/time.h"
#include "common/collision/colliders.h"
#include "common/movement/character.h"

namespace throng {
namespace {

int32_t PerFrame(int32_t per_second) {
  return static_cast<int32_t>(DivideRounded(per_second, kFramesPerSecond));
}

void Steer(const MovementTuning& tuning, const MoveInput& input, Scale control, Vec3& velocity) {
  const Planar tilt = Limit({input.x, input.y}, MoveInput::kFullTilt);
  const int64_t speed = int64_t{tuning.run_speed} * control / kScaleOfOne;
  const Planar change = Limit({DivideRounded(tilt.x * speed, MoveInput::kFullTilt) - velocity.x,
                               DivideRounded(tilt.y * speed, MoveInput::kFullTilt) - velocity.y},
                              PerFrame(tuning.acceleration));
  velocity.x += static_cast<int32_t>(change.x);
  velocity.y += static_cast<int32_t>(change.y);
}

// A jump adds to the speed at which it was already rising: up a slope, or on a lift.
int32_t SpeedOfJump(const MovementTuning& tuning, Vec3 velocity, const Footing& footing, Vec3 carry) {
  const int64_t climb =
      footing.is_steep ? 0
                       : Dot(Planar{velocity.x, velocity.y}, {footing.floor.rise_x, footing.floor.rise_y}) /
                             kUnitsPerMetre;
  const int64_t rising =
      tuning.jump_speed > 0 ? std::max<int64_t>(climb + int64_t{carry.z} * kFramesPerSecond, 0) : 0;
  return static_cast<int32_t>(std::min<int64_t>(tuning.jump_speed + rising, kMaxMovementRate));
}

struct Carry {
  Vec3 way;
  ActorId collider;
};

Carry FindCarry(const Terrain& terrain, const MovementTuning& tuning, Vec3 position, MovementCache& cache) {
  if (terrain.colliders == nullptr || !terrain.colliders->MayReach(Box::Around(
                                          position, tuning.radius, tuning.step_height, tuning.step_height)))
    return {};
  Terrain before = terrain;
  --before.clock;
  Motion motion{{position}};
  const Footing footing = Character(before, tuning, motion, cache).FootingAt(position);
  const Colliders::Entry* entry = terrain.colliders->Find(footing.collider);
  if (entry == nullptr || std::abs(int64_t{position.z} - footing.floor.height) > tuning.step_height / 2)
    return {};
  const Vec3 carried =
      CarriedBetween(entry->collider.PoseAt(before.clock), entry->collider.PoseAt(terrain.clock), position);
  const auto limited = [](int64_t axis) {
    return static_cast<int32_t>(
        std::clamp<int64_t>(axis, -PerFrame(kMaxMovementRate), PerFrame(kMaxMovementRate)));
  };
  return {{limited(int64_t{carried.x} - position.x), limited(int64_t{carried.y} - position.y),
           limited(int64_t{carried.z} - position.z)},
          footing.collider};
}

void Fall(const MovementTuning& tuning, Motion& motion) {
  motion.velocity.z =
      motion.grounded ? 0 : std::max(motion.velocity.z - PerFrame(tuning.gravity), -kMaxMovementRate);
}

// What a Character would do, with nothing but the ground and the bounds near.
void MoveOnBareGround(const Terrain& terrain, const MovementTuning& tuning, Planar way, int32_t rise,
                      Motion& motion) {
  Vec3& position = motion.pose.position;
  const int32_t ground = terrain.BareGround().height;
  position = terrain.bounds->Clamp(position.x + way.x, position.y + way.y, position.z);
  if (motion.grounded && rise <= 0 && way != Planar{} && position.z - int64_t{ground} <= tuning.step_height)
    position.z = ground;
  const int64_t wanted = int64_t{position.z} + rise;
  const int64_t reached = std::min<int64_t>(wanted, terrain.bounds->max.z);
  if (reached < wanted) motion.velocity.z = 0;
  motion.grounded = reached <= ground;
  position.z = ClampToWorld(std::max<int64_t>(reached, ground));
}

[[gnu::noinline]] void MoveThroughTerrain(const Terrain& terrain, const MovementTuning& tuning,
                                          const RootMotionInput& drive, Planar way, bool jumps,
                                          Motion& motion, MovementCache& cache) {
  const Carry carry = motion.grounded ? FindCarry(terrain, tuning, motion.pose.position, cache) : Carry{};
  if (carry.way != Vec3{}) {
    Character rider(terrain.Without(carry.collider), tuning, motion, cache);
    rider.Settle();
    rider.Shift(carry.way);
  }
  Character character(terrain, tuning, motion, cache);
  character.Settle();
  Vec3& velocity = motion.velocity;
  if (jumps)
    velocity.z = std::max(velocity.z, SpeedOfJump(tuning, velocity, character.GetFooting(), carry.way));
  const int32_t rise = drive.lifts ? drive.shift.z : PerFrame(velocity.z);
  // Going across lifts it up a slope too, so rising comes first. Otherwise it would get both.
  if (rise > 0) character.GoUpOrDown(rise);
  character.GoAcross(way, motion.grounded && rise <= 0);
  if (rise <= 0) character.GoUpOrDown(rise);
}

// All that a step looks at is covered, unless it had to search again.
void MoveOrStay(const Terrain& terrain, const MovementTuning& tuning, const RootMotionInput& drive,
                Planar way, bool jumps, Motion& motion, MovementCache& cache) {
  const MovementCache::Stay step{{{motion.pose.position}, motion.velocity, motion.grounded},
                                 way,
                                 drive.lifts ? std::optional(drive.shift.z) : std::nullopt,
                                 jumps};
  const auto is_alone = [&] {
    return terrain.colliders == nullptr || !terrain.colliders->MayReach(cache.surroundings.Covered());
  };
  if (cache.stay && cache.stay->first == step && cache.loaded == terrain.loaded && cache.tuning == tuning &&
      is_alone()) {
    motion.velocity = cache.stay->second.velocity;
    motion.grounded = cache.stay->second.grounded;
    return;
  }
  const uint32_t searches = cache.surroundings.Searches();
  MoveThroughTerrain(terrain, tuning, drive, way, jumps, motion, cache);
  cache.stay.reset();
  if (motion.pose.position == step.before.pose.position && searches == cache.surroundings.Searches() &&
      is_alone())
    cache.stay = {step, motion};
}

// The heights of the ground and of all that it could stand on, at this point.
std::set<int32_t> FloorsAt(const Terrain& terrain, const MovementTuning& tuning, Vec3 point,
                           MovementCache& cache) {
  const Surface ground = terrain.GroundAt(point);
  std::set<int32_t> floors;
  if (terrain.has_flat_ground || terrain.FieldAt(point)) floors.insert(ground.height);
  const QueryCylinder query{point, tuning.radius, -kWorldExtent, kWorldExtent};
  cache.surroundings.Cover(terrain, query.GetBox());
  for (const int32_t height : WalkableHeightsIn(cache.surroundings, query, tuning)) {
    if (height >= ground.height) floors.insert(height);
  }
  return floors;
}

std::optional<Vec3> FirstRoomAt(const Terrain& terrain, const MovementTuning& tuning, Vec3 point,
                                bool goes_down) {
  if (terrain.IsBareIn(Box::Around({point.x, point.y, 0}, tuning.radius, kWorldExtent, kWorldExtent)))
    return terrain.has_flat_ground ? std::optional(Vec3{point.x, point.y, terrain.BareGround().height})
                                   : std::nullopt;
  MovementCache cache;
  const std::set<int32_t> heights = FloorsAt(terrain, tuning, point, cache);
  std::vector<int32_t> floors(
      heights.begin(),
      goes_down ? heights.upper_bound(ClampToWorld(int64_t{point.z} + tuning.step_height)) : heights.end());
  if (goes_down) std::ranges::reverse(floors);
  Motion motion;
  Character character(terrain, tuning, motion, cache);
  for (const int32_t height : floors) {
    if (const std::optional<Vec3> room = character.FitAt({point.x, point.y, height})) return room;
  }
  return std::nullopt;
}

}  // namespace

Footing FootingOf(const Terrain& terrain, const MovementTuning& tuning, Vec3 position) {
  if (terrain.IsBareIn(Box::Around(position, tuning.radius, tuning.step_height, tuning.height)))
    return {terrain.BareGround()};
  Motion motion;
  MovementCache cache;
  return Character(terrain, tuning, motion, cache).FootingAt(position);
}

Motion MotionAt(const Terrain& terrain, const MovementTuning& tuning, const Pose& pose) {
  const Footing footing = FootingOf(terrain, tuning, pose.position);
  return {.pose = pose, .grounded = pose.position.z <= footing.floor.height && !footing.is_steep};
}

bool HasRoomToGrow(const Terrain& terrain, const MovementTuning& tuning, Vec3 position, int32_t height) {
  Surroundings surroundings;
  const QueryCylinder query{position, tuning.radius, position.z, int64_t{position.z} + height};
  surroundings.Cover(terrain, query.GetBox());
  return FindFooting(surroundings, query, {}, tuning).ceiling >= query.high;
}

std::optional<Vec3> LowestRoomAt(const Terrain& terrain, const MovementTuning& tuning, Vec3 point) {
  return FirstRoomAt(terrain, tuning, point, false);
}

std::optional<Vec3> RoomUnder(const Terrain& terrain, const MovementTuning& tuning, Vec3 point) {
  return FirstRoomAt(terrain, tuning, point, true);
}

Vec3 CarryOf(const Terrain& terrain, const MovementTuning& tuning, Vec3 position) {
  MovementCache cache;
  return FindCarry(terrain, tuning, position, cache).way;
}

Motion Shove(const Terrain& terrain, const MovementTuning& tuning, Motion motion, Vec3 way) {
  Vec3& position = motion.pose.position;
  if (terrain.IsBareIn(Box::Around(position, tuning.radius + std::abs(way.x) + std::abs(way.y),
                                   tuning.step_height, tuning.height))) {
    position = terrain.bounds->Clamp(int64_t{position.x} + way.x, int64_t{position.y} + way.y, position.z);
    return motion;
  }
  MovementCache cache;
  Character character(terrain, tuning, motion, cache);
  character.Settle();
  character.Shift(way);
  return motion;
}

Motion StepMovement(const Terrain& terrain, const MovementTuning& tuning, Motion motion,
                    const MoveInput& input, const RootMotionInput& drive, MovementCache* cache) {
  Vec3& velocity = motion.velocity;
  motion.pose.yaw = drive.yaw.value_or(input.yaw);
  motion.pose.pitch = input.pitch;
  Steer(tuning, input, drive.control, velocity);
  const bool jumps = input.jump && motion.grounded && drive.control > 0;
  const Planar way{int64_t{PerFrame(velocity.x)} + drive.shift.x,
                   int64_t{PerFrame(velocity.y)} + drive.shift.y};

  const int32_t bare_speed = jumps ? std::max(velocity.z, tuning.jump_speed) : velocity.z;
  const int32_t bare_rise = drive.lifts ? drive.shift.z : PerFrame(bare_speed);
  const int64_t up_or_down = std::abs(bare_rise) + 2 * int64_t{tuning.step_height};
  const Box reach = Box::Around(motion.pose.position, tuning.radius + std::abs(way.x) + std::abs(way.y) + 16,
                                up_or_down, tuning.height + up_or_down);
  if (terrain.IsBareIn(reach)) {
    velocity.z = bare_speed;
    MoveOnBareGround(terrain, tuning, way, bare_rise, motion);
  } else if (cache != nullptr) {
    MoveOrStay(terrain, tuning, drive, way, jumps, motion, *cache);
  } else {
    MovementCache fresh;
    MoveThroughTerrain(terrain, tuning, drive, way, jumps, motion, fresh);
  }
  Fall(tuning, motion);
  if (drive.lifts) velocity.z = 0;
  return motion;
}

}  // namespace throng
