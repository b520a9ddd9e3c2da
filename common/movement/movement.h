// One step of a kinematic character. Every machine gets the same bits.
#pragma once

#include <cstdint>
#include <optional>

#include "common/base/scale.h"
#include "common/movement/pose.h"
#include "common/movement/tuning.h"

namespace throng {

struct Footing;
struct Terrain;
struct MovementCache;

// What a player asks of a pawn for one step.
struct MoveInput {
  static constexpr int16_t kFullTilt = 32767;

  // A direction in the world. Its length is the share of the run speed, and counts as kFullTilt at most.
  int16_t x = 0;
  int16_t y = 0;
  Angle yaw = 0;
  bool jump = false;
  Angle pitch = 0;  // which ClampPitch leaves as it is

  bool operator==(const MoveInput&) const = default;
};

// From straight down to just short of straight up, which fits 15 bits.
constexpr Angle ClampPitch(Angle pitch) {
  constexpr int kQuarterTurn = kHalfTurn / 2;
  return static_cast<Angle>(std::clamp<int>(static_cast<int16_t>(pitch), -kQuarterTurn, kQuarterTurn - 1));
}

// What a montage does to one step.
struct RootMotionInput {
  Vec3 shift;                   // its root motion
  bool lifts = false;           // whether that stands in for gravity
  Scale control = kScaleOfOne;  // the share of the input that counts; with none there is no jump either
  std::optional<Angle> yaw;
};

// Where an owner says that its pawn is, and which of the server's placements it had heard by then.
struct PoseClaim {
  Pose pose;
  uint16_t placement = 0;
};

struct Motion {
  Pose pose;
  Vec3 velocity;
  bool grounded = true;  // on something that it can jump from

  bool operator==(const Motion&) const = default;
};

Footing FootingOf(const Terrain& terrain, const MovementTuning& tuning, Vec3 position);

// At rest, wherever that is.
Motion MotionAt(const Terrain& terrain, const MovementTuning& tuning, const Pose& pose);

// Whether a character that is as high as its tuning says could grow to this height.
bool HasRoomToGrow(const Terrain& terrain, const MovementTuning& tuning, Vec3 position, int32_t height);

// The lowest place above or below this one where it can stand.
std::optional<Vec3> LowestRoomAt(const Terrain& terrain, const MovementTuning& tuning, Vec3 point);
// The highest place where it can stand that is no more than a step above this one.
std::optional<Vec3> RoomUnder(const Terrain& terrain, const MovementTuning& tuning, Vec3 point);

// How far the collider that it stands on, if any, has taken it since the frame before the terrain's.
Vec3 CarryOf(const Terrain& terrain, const MovementTuning& tuning, Vec3 position);

// As far as the walls let it, and with its speed unchanged.
Motion Shove(const Terrain& terrain, const MovementTuning& tuning, Motion motion, Vec3 way);

// A character that gives the same cache on each step saves most of the searching.
Motion StepMovement(const Terrain& terrain, const MovementTuning& tuning, Motion motion,
                    const MoveInput& input, const RootMotionInput& drive = {},
                    MovementCache* cache = nullptr);

}  // namespace throng
