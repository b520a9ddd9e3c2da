// A step steers the velocity, goes across in pieces too short to pass through anything, and then goes up or
// down.
#include "common/movement/movement.h"

#include <algorithm>
#include <cstdlib>

#include "common/base/time.h"
#include "common/collision/terrain.h"
#include "common/movement/geometry.h"

namespace throng {
namespace {

// What is further than this many pieces is not travelled.
constexpr int64_t kMaxPieces = 256;
// A corner takes two pushes, and a narrow one more.
constexpr int kMaxPushes = 4;

int32_t PerFrame(int32_t per_second) {
  return static_cast<int32_t>(DivideRounded(per_second, kFramesPerSecond));
}

Planar Limit(Planar vector, int64_t max_length) {
  if (vector.x * vector.x + vector.y * vector.y <= max_length * max_length) return vector;
  const int64_t length = std::max<int64_t>(LengthOf(vector), 1);
  return {vector.x * max_length / length, vector.y * max_length / length};
}

// Without the part that goes against `normal`, which is a metre long.
Planar Along(Planar vector, Planar normal) {
  const int64_t into = std::min<int64_t>(Dot(vector, normal) / kUnitsPerMetre, 0);
  return {vector.x - DivideRounded(normal.x * into, kUnitsPerMetre),
          vector.y - DivideRounded(normal.y * into, kUnitsPerMetre)};
}

Planar DownhillOf(const Surface& surface) {
  return WithLength({-surface.rise_x, -surface.rise_y}, kUnitsPerMetre);
}

bool IsSteep(const MovementTuning& tuning, const Surface& surface) {
  // A slope that is written as exactly the limit may round to a little more.
  const int64_t limit = tuning.walkable_rise + tuning.walkable_rise / 500 + 1;
  const Planar rise{surface.rise_x, surface.rise_y};
  return Dot(rise, rise) > limit * limit;
}

class Character {
 public:
  Character(const Terrain& terrain, const MovementTuning& tuning, Motion& motion)
      : terrain_(terrain),
        tuning_(tuning),
        position_(motion.pose.position),
        velocity_(motion.velocity),
        grounded_(motion.grounded) {}

  void Steer(const MoveInput& input, Scale control) {
    const Planar tilt = Limit({input.x, input.y}, MoveInput::kFullTilt);
    const int64_t speed = int64_t{tuning_.run_speed} * control / kScaleOfOne;
    const Planar change = Limit({DivideRounded(tilt.x * speed, MoveInput::kFullTilt) - velocity_.x,
                                 DivideRounded(tilt.y * speed, MoveInput::kFullTilt) - velocity_.y},
                                PerFrame(tuning_.acceleration));
    velocity_.x += static_cast<int32_t>(change.x);
    velocity_.y += static_cast<int32_t>(change.y);
    if (input.jump && grounded_ && control > 0) velocity_.z = std::max(velocity_.z, tuning_.jump_speed);
  }

  // With `follows_floor` it goes down slopes and steps, instead of running off them.
  void GoAcross(Planar way, bool follows_floor) {
    if (terrain_.IsPlain()) {
      position_ = Moved(position_, way);
      return;
    }
    const int64_t longest = std::min<int64_t>(
        tuning_.radius / 2, int64_t{tuning_.step_height} * kUnitsPerMetre / tuning_.walkable_rise);
    const int64_t length = std::abs(way.x) + std::abs(way.y);
    if (const Vec3 point = Moved(position_, way);
        length < longest && terrain_.IsBareAt(point) && terrain_.BareFloor().height <= Knee())
      return StepOnto(point, terrain_.BareFloor(), follows_floor);
    GoInPieces(way, length / longest + 1, follows_floor);
  }

  void GoUpOrDown(int32_t rise) {
    Surface floor = FloorAt(position_);
    const int64_t wanted = int64_t{position_.z} + rise;
    const int64_t reached = rise > 0 ? std::min(wanted, Headroom()) : wanted;
    if (reached < wanted) velocity_.z = 0;

    grounded_ = reached <= floor.height;
    if (grounded_ && IsSteep(tuning_, floor)) {
      const Surface slope = floor;
      const int64_t fall = floor.height - reached;
      position_.z = floor.height;
      GoAcross(
          Limit(WithLength(DownhillOf(slope), fall * kUnitsPerMetre / LengthOf({slope.rise_x, slope.rise_y})),
                2 * fall),
          false);
      floor = FloorAt(position_);
      // Wedged between slopes it has to be able to jump out.
      grounded_ = floor.height >= slope.height && fall > kUnitsPerMetre / 100;
    }
    position_.z = ClampToWorld(std::max<int64_t>(reached, floor.height));
    velocity_.z = grounded_ ? 0 : std::max(velocity_.z - PerFrame(tuning_.gravity), -kMaxMovementRate);
  }

 private:
  Vec3 Moved(Vec3 from, Planar way) const {
    return terrain_.GetBounds().Clamp(from.x + way.x, from.y + way.y, from.z);
  }
  int64_t Knee() const { return int64_t{position_.z} + tuning_.step_height; }
  int64_t Head() const { return int64_t{position_.z} + tuning_.height; }
  Surface FloorAt(Vec3 point) const { return terrain_.FloorAt(point, tuning_.radius, Knee()); }

  // The highest that its feet can go.
  int64_t Headroom() const {
    int64_t highest = terrain_.GetBounds().max.z;
    terrain_.ForEachContact(position_, tuning_.radius, [&](const Contact& contact) {
      if (contact.bottom >= Head()) highest = std::min<int64_t>(highest, contact.bottom - tuning_.height);
    });
    return highest;
  }

  // Of depth 0 if there is none.
  Contact DeepestWallAt(Vec3 point) const {
    Contact deepest;
    terrain_.ForEachContact(point, tuning_.radius, [&](const Contact& contact) {
      if (contact.top.height > Knee() && contact.bottom < Head() && contact.depth > deepest.depth)
        deepest = contact;
    });
    return deepest;
  }

  void LoseSpeedAgainst(Planar normal) {
    const Planar left = Limit(Along({velocity_.x, velocity_.y}, normal), 2 * int64_t{kMaxMovementRate});
    velocity_.x = static_cast<int32_t>(left.x);
    velocity_.y = static_cast<int32_t>(left.y);
  }

  // Where the walls leave it. If they leave it nowhere it stays, unless it is stuck there too.
  Vec3 PushOutOfWalls(Vec3 point) {
    for (int pushes = 0;; ++pushes) {
      const Contact wall = DeepestWallAt(point);
      if (wall.depth == 0) return point;
      if (pushes == kMaxPushes) return DeepestWallAt(position_).depth == 0 ? position_ : point;
      const Planar normal{wall.normal.x, wall.normal.y};
      point = Moved(point, WithLength(normal, wall.depth + 1));
      LoseSpeedAgainst(normal);
    }
  }

  void StepOnto(Vec3 point, const Surface& floor, bool follows_floor) {
    const bool near = position_.z - floor.height <= tuning_.step_height;
    position_ = {point.x, point.y,
                 follows_floor && near ? floor.height : std::max(position_.z, floor.height)};
  }

  // Returns the ground that is too high or too steep to go there.
  std::optional<Surface> TryToGo(Planar way, bool follows_floor) {
    const Vec3 point = PushOutOfWalls(Moved(position_, way));
    const Surface floor = FloorAt(point);
    const bool steep = IsSteep(tuning_, floor);
    if (floor.height > (steep ? position_.z : Knee())) return floor;
    StepOnto(point, floor, follows_floor && !steep);
    return std::nullopt;
  }

  [[gnu::noinline]] void GoInPieces(Planar way, int64_t pieces, bool follows_floor) {
    for (int64_t i = 0; i < std::min(pieces, kMaxPieces); ++i) {
      Slide({way.x * (i + 1) / pieces - way.x * i / pieces, way.y * (i + 1) / pieces - way.y * i / pieces},
            follows_floor);
    }
  }

  // Blocked by a slope it goes along the contour, and by the edge of a heightfield along an axis.
  void Slide(Planar way, bool follows_floor) {
    const std::optional<Surface> obstacle = TryToGo(way, follows_floor);
    if (!obstacle) return;
    const Planar back_x{way.x > 0 ? -kUnitsPerMetre : kUnitsPerMetre, 0};
    const Planar back_y{0, way.y > 0 ? -kUnitsPerMetre : kUnitsPerMetre};
    for (const Planar normal :
         {IsSteep(tuning_, *obstacle) ? DownhillOf(*obstacle) : back_x, back_x, back_y}) {
      // A little way off it, so that rounding does not count as climbing.
      const Planar along = Along(way, normal);
      const Planar off = WithLength(normal, 2);
      if (along != way && !TryToGo({along.x + off.x, along.y + off.y}, follows_floor))
        return LoseSpeedAgainst(normal);
    }
    velocity_.x = velocity_.y = 0;
  }

  const Terrain& terrain_;
  const MovementTuning& tuning_;
  Vec3& position_;
  Vec3& velocity_;
  bool& grounded_;
};

}  // namespace

Motion MotionAt(const Terrain& terrain, const MovementTuning& tuning, const Pose& pose) {
  const Surface floor =
      terrain.FloorAt(pose.position, tuning.radius, int64_t{pose.position.z} + tuning.step_height);
  return {.pose = pose, .grounded = pose.position.z <= floor.height && !IsSteep(tuning, floor)};
}

bool HasRoomToGrow(const Terrain& terrain, const MovementTuning& tuning, Vec3 position, int32_t height) {
  bool has_room = true;
  terrain.ForEachContact(position, tuning.radius, [&](const Contact& contact) {
    has_room &=
        !IsBetween(contact.bottom, int64_t{position.z} + tuning.height, int64_t{position.z} + height - 1);
  });
  return has_room;
}

[[gnu::flatten]] Motion StepMovement(const Terrain& terrain, const MovementTuning& tuning, Motion motion,
                                     const MoveInput& input, const RootMotionInput& drive) {
  Vec3& velocity = motion.velocity;
  Character character(terrain, tuning, motion);
  motion.pose.yaw = drive.yaw.value_or(input.yaw);
  motion.pose.pitch = input.pitch;
  character.Steer(input, drive.control);
  const int32_t rise = drive.lifts ? drive.shift.z : PerFrame(velocity.z);
  character.GoAcross(
      {int64_t{PerFrame(velocity.x)} + drive.shift.x, int64_t{PerFrame(velocity.y)} + drive.shift.y},
      motion.grounded && rise <= 0);
  character.GoUpOrDown(rise);
  if (drive.lifts) velocity.z = 0;
  return motion;
}

}  // namespace throng
