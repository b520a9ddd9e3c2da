// One step of a kinematic character, in integers so that every machine gets the same bits.
#pragma once

#include <cstdint>
#include <optional>

#include "common/collision/terrain.h"
#include "common/movement/pose.h"

namespace throng {

// Who works out where a pawn is. The numbers are part of the wire protocol.
enum class Mover : uint8_t { kServer, kOwner };

inline constexpr int32_t kMaxMovementRate = 1000 * kUnitsPerMetre;
inline constexpr int32_t kMinPawnLength = kUnitsPerMetre / 20;  // of its radius, its height or its step
inline constexpr int32_t kMaxPawnLength = 20 * kUnitsPerMetre;
inline constexpr int32_t kMinWalkableRise = kUnitsPerMetre / 100;
inline constexpr int32_t kMaxWalkableRise = 6 * kUnitsPerMetre;

// A factor, in thousandths.
using Scale = uint16_t;
inline constexpr Scale kScaleOfOne = 1000;

// In units, per second, and per second squared. The character is an upright cylinder on its position.
struct MovementTuning {
  int32_t run_speed = 0;
  int32_t acceleration = 0;
  int32_t jump_speed = 0;
  int32_t gravity = 0;
  Mover mover = Mover::kServer;
  int32_t radius = FromMetres(0.35);
  int32_t height = FromMetres(1.8);
  int32_t step_height = FromMetres(0.4);
  int32_t walkable_rise = kUnitsPerMetre;  // in a metre

  bool operator==(const MovementTuning&) const = default;
};

// What a player asks of a pawn for one step.
struct MoveInput {
  static constexpr int16_t kFullTilt = 32767;

  // A direction in the world. Its length is the share of the run speed, and counts as kFullTilt at most.
  int16_t x = 0;
  int16_t y = 0;
  Angle yaw = 0;
  bool jump = false;

  bool operator==(const MoveInput&) const = default;
};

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

// At rest, wherever that is.
Motion MotionAt(const Terrain& terrain, const MovementTuning& tuning, const Pose& pose);

Motion StepMovement(const Terrain& terrain, const MovementTuning& tuning, Motion motion,
                    const MoveInput& input, const RootMotionInput& drive = {});

}  // namespace throng
