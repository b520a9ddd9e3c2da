#include "common/movement.h"

#include "common/geometry.h"
#include "common/time.h"

namespace throng {
namespace {

struct Planar {
  int64_t x = 0;
  int64_t y = 0;
};

Planar Limit(Planar vector, int64_t max_length) {
  const int64_t square = vector.x * vector.x + vector.y * vector.y;
  if (square <= max_length * max_length) return vector;
  const int64_t length =
      std::max<int64_t>(static_cast<int64_t>(SquareRoot(static_cast<uint64_t>(square))), 1);
  return {vector.x * max_length / length, vector.y * max_length / length};
}

int32_t PerFrame(int32_t per_second) {
  return static_cast<int32_t>(DivideRounded(per_second, kFramesPerSecond));
}

void Steer(const MovementTuning& tuning, const MoveInput& input, Vec3& velocity) {
  const Planar tilt = Limit({input.x, input.y}, MoveInput::kFullTilt);
  const Planar wanted{DivideRounded(tilt.x * tuning.run_speed, MoveInput::kFullTilt),
                      DivideRounded(tilt.y * tuning.run_speed, MoveInput::kFullTilt)};
  const Planar change = Limit({wanted.x - velocity.x, wanted.y - velocity.y}, PerFrame(tuning.acceleration));
  velocity.x += static_cast<int32_t>(change.x);
  velocity.y += static_cast<int32_t>(change.y);
}

}  // namespace

Motion StepMovement(const MovementTuning& tuning, Motion motion, const MoveInput& input) {
  Vec3& position = motion.pose.position;
  Vec3& velocity = motion.velocity;
  motion.pose.yaw = input.yaw;
  Steer(tuning, input, velocity);
  if (input.jump && IsGrounded(motion.pose)) velocity.z = tuning.jump_speed;

  position.x = ClampToWorld(int64_t{position.x} + PerFrame(velocity.x));
  position.y = ClampToWorld(int64_t{position.y} + PerFrame(velocity.y));
  position.z = ClampToWorld(int64_t{position.z} + PerFrame(velocity.z));

  if (IsGrounded(motion.pose)) {
    position.z = 0;
    velocity.z = 0;
  } else {
    velocity.z = std::max(velocity.z - PerFrame(tuning.gravity), -kMaxMovementRate);
  }
  return motion;
}

}  // namespace throng
