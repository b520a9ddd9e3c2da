// One frame of a pawn's movement on flat ground, in integers so that every machine gets the same bits.
#pragma once

#include <cstdint>

#include "common/pose.h"

namespace throng {

// Who works out where a pawn is. The numbers are part of the wire protocol.
enum class Mover : uint8_t { kServer, kOwner };

// In units per second, and per second squared.
struct MovementTuning {
  int32_t run_speed = 0;
  int32_t acceleration = 0;
  int32_t jump_speed = 0;
  int32_t gravity = 0;
  Mover mover = Mover::kServer;

  bool operator==(const MovementTuning&) const = default;
};

inline constexpr int32_t kMaxMovementRate = 1000 * kUnitsPerMetre;

// What a player asks of a pawn for one frame.
struct MoveInput {
  static constexpr int16_t kFullTilt = 32767;

  // A direction in the world. Its length is the share of the run speed, and counts as kFullTilt at most.
  int16_t x = 0;
  int16_t y = 0;
  Angle yaw = 0;
  bool jump = false;

  bool operator==(const MoveInput&) const = default;
};

// Where an owner says that its pawn is, and which of the server's placements it had heard by then.
struct PoseClaim {
  Pose pose;
  uint16_t placement = 0;
};

struct Motion {
  Pose pose;
  Vec3 velocity;

  bool operator==(const Motion&) const = default;
};

constexpr bool IsGrounded(const Pose& pose) { return pose.position.z <= 0; }

Motion StepMovement(const MovementTuning& tuning, Motion motion, const MoveInput& input);

}  // namespace throng
