#include "common/movement/body.h"

#include <algorithm>

#include "common/game/game_definition.h"
#include "common/movement/geometry.h"

namespace throng {
namespace {

// A wall can turn some of one axis's speed into another's.
constexpr int64_t kMaxSpeedOnAxis = 2 * int64_t{kMaxMovementRate};

class Digest {
 public:
  void Add(auto... values) {
    ((state_ = (state_ ^ static_cast<uint32_t>(values)) * kOddConstant, state_ ^= state_ >> 29), ...);
  }
  void Add(Vec3 vector) { Add(vector.x, vector.y, vector.z); }
  uint16_t Get() const { return static_cast<uint16_t>(state_ * kOddConstant >> 48); }

 private:
  static constexpr uint64_t kOddConstant = 0x9e3779b97f4a7c15;

  uint64_t state_ = 1;
};

}  // namespace

bool IsValid(const Body& body, const GameDefinition& game) {
  const auto is_speed = [](int32_t axis) { return IsBetween(axis, -kMaxSpeedOnAxis, kMaxSpeedOnAxis); };
  const auto [x, y, z] = body.motion.velocity;
  return IsInWorld(body.motion.pose.position) && is_speed(x) && is_speed(y) && is_speed(z) &&
         IsValid(body.playback, game);
}

AdvanceResult StepBody(const GameDefinition& game, const ActorType& type, const MoveInput& input, bool moves,
                       Body& body, std::vector<Firing>& fired) {
  AdvanceResult advance;
  RootMotionInput drive;
  if (Playback& playback = body.playback; playback.IsLive()) {
    const MontageDefinition& montage = game.Montage(playback.montage);
    if (!playback.heading) playback.heading = input.yaw;
    advance = Advance(game, playback.rate, playback, fired);
    drive = {advance.shift, montage.lifts, montage.control,
             montage.can_turn ? std::nullopt : playback.heading};
    // Root motion is then all of the path, as its author drew it and as viewers predict it.
    if (montage.control == 0 && body.motion.grounded && body.carried == 0)
      body.motion.velocity.x = body.motion.velocity.y = 0;
  }
  if (moves && type.movement)
    body.motion = StepMovement(game.TerrainOf(body.loaded_maps), *type.movement, body.motion, input, drive);
  if (body.carried > (body.motion.grounded ? 0 : 1)) --body.carried;
  return advance;
}

void AddImpulse(const ActorType& type, Vec3 velocity, Body& body) {
  const auto sum = [](int32_t a, int32_t b) {
    return std::clamp(a + b, -kMaxMovementRate, kMaxMovementRate);
  };
  Vec3& total = body.motion.velocity;
  total = {sum(total.x, velocity.x), sum(total.y, velocity.y), sum(total.z, velocity.z)};
  const int64_t braking = std::max(type.movement.value_or(MovementTuning{}).acceleration, 1);
  const int64_t steps = LengthOf({total.x, total.y}) * kFramesPerSecond / braking + 1;
  body.carried = static_cast<uint16_t>(std::min<int64_t>(steps, UINT16_MAX));
}

uint16_t Checksum(const ActorType& type, const Body& body) {
  Digest digest;
  const Playback& p = body.playback;
  digest.Add(body.loaded_maps, body.placement, body.carried, p.key, p.phase, p.play);
  if (p.IsLive()) {
    digest.Add(p.montage, p.visit, p.section, p.next_section, p.position, p.held, p.rate, p.root_motion_scale,
               p.released, p.heading.value_or(0), p.attack.value_or(AttackId{}));
  }
  if (IsMovedByServer(type, body)) {
    digest.Add(body.motion.pose.position);
    digest.Add(body.motion.velocity);
    digest.Add(body.motion.pose.yaw, body.motion.pose.pitch, body.motion.grounded);
  }
  return digest.Get();
}

}  // namespace throng
