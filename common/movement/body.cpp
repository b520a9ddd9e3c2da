#include "common/movement/body.h"

#include <algorithm>
#include <utility>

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

using Until = MovementEffect::Until;

bool HasRoomFor(const GameDefinition& game, const ActorType& type, const Body& body, int32_t height) {
  return height <= body.height ||
         HasRoomToGrow(TerrainOf(game, body), TuningOf(type, body), body.motion.pose.position, height);
}

// Null if there is none to leave out.
std::shared_ptr<const MovementEffects> Without(const GameDefinition& game, const ActorType& type,
                                               const Body& body, const auto& is_over) {
  if (std::ranges::none_of(body.effects->list, is_over)) return nullptr;
  MovementEffects rest = *body.effects;
  std::erase_if(rest.list, is_over);
  return Evaluate(game, game.Tuned(type, body.revision), std::move(rest));
}

bool HasWindowOf(const GameDefinition& game, const Body& body, const Tags& tags) {
  return !tags.empty() && body.playback.IsLive() && HasAny(WindowsOf(game, body.playback).tags, tags);
}

// Brings the effects up to the step that begins.
void FollowEffects(const GameDefinition& game, const ActorType& type, Body& body) {
  const auto is_over = [&](const MovementEffect& entry) {
    return (entry.last_step && static_cast<int32_t>(body.steps - *entry.last_step) > 0) ||
           (entry.until == Until::kPlayEnds && (!body.playback.IsLive() || body.playback.key != entry.run));
  };
  if (auto rest = Without(game, type, body, is_over)) body.effects = std::move(rest);
  EndReleasedEffects(game, type, body);
  if (const int32_t wanted = body.effects->tuning.height; HasRoomFor(game, type, body, wanted))
    body.height = wanted;

  body.is_rooted = body.effects->forbids_moving || HasWindowOf(game, body, type.movement_links.no_move_tags);
}

}  // namespace

bool IsValid(const Body& body, const GameDefinition& game) {
  const auto is_speed = [](int32_t axis) { return IsBetween(axis, -kMaxSpeedOnAxis, kMaxSpeedOnAxis); };
  const auto [x, y, z] = body.motion.velocity;
  return IsInWorld(body.motion.pose.position) && is_speed(x) && is_speed(y) && is_speed(z) &&
         IsValid(body.playback, game) &&
         (!body.effects ||
          (IsValid(*body.effects, game) && IsBetween(body.height, kMinPawnLength, kMaxPawnLength + 1)));
}

Terrain TerrainOf(const GameDefinition& game, const Body& body) {
  return game.TerrainOf(body.loaded_maps, body.colliders, body.clock);
}

MovementTuning TuningOf(const ActorType& type, const Body& body) {
  if (!body.effects) return type.movement.value_or(MovementTuning{});
  MovementTuning tuning = body.effects->tuning;
  tuning.height = body.height;
  return tuning;
}

bool MayTurn(const GameDefinition& game, const ActorType& type, const Body& body) {
  return !body.effects ||
         (!body.effects->forbids_turning && !HasWindowOf(game, body, type.movement_links.no_turn_tags));
}

void EndReleasedEffects(const GameDefinition& game, const ActorType& type, Body& body) {
  auto rest = Without(game, type, body,
                      [](const MovementEffect& entry) { return entry.until == Until::kRoomToGrow; });
  if (rest && HasRoomFor(game, type, body, rest->tuning.height)) body.effects = std::move(rest);
}

bool HasPassingEffects(const Body& body) {
  const auto is_passing = [](const MovementEffect& entry) {
    return entry.last_step || entry.until >= Until::kPlayEnds;
  };
  return body.effects &&
         (std::ranges::any_of(body.effects->list, is_passing) || body.height != body.effects->tuning.height);
}

AdvanceResult StepBody(const GameDefinition& game, const ActorType& type, const MoveInput& input, bool moves,
                       Body& body, std::vector<Firing>& fired, MovementCache* cache) {
  ++body.steps;
  if (!game.collider_geometries.empty()) ++body.clock;
  Pose& pose = body.motion.pose;
  if (body.effects) FollowEffects(game, type, body);
  const bool may_turn = MayTurn(game, type, body);
  MoveInput allowed = input;
  if (!may_turn) {
    allowed.yaw = pose.yaw;
    allowed.pitch = pose.pitch;
  }

  AdvanceResult advance;
  RootMotionInput drive;
  if (Playback& playback = body.playback; playback.IsLive()) {
    const MontageDefinition& montage = MontageOf(game, playback);
    if (!playback.heading) playback.heading = allowed.yaw;
    advance = Advance(game, playback.rate, playback, fired);
    drive = {advance.shift, montage.lifts, montage.control,
             montage.can_turn || !may_turn ? std::nullopt : playback.heading};
  }
  if (body.is_rooted) drive = {.control = 0, .yaw = drive.yaw};
  // Root motion is then all of the path, as its author drew it and as viewers predict it.
  if (drive.control == 0 && body.motion.grounded && body.carried == 0)
    body.motion.velocity.x = body.motion.velocity.y = 0;

  if (body.is_attached) {
    pose = {pose.position, drive.yaw.value_or(allowed.yaw), allowed.pitch};
  } else if (moves && type.movement) {
    body.motion = StepMovement(TerrainOf(game, body), TuningOf(game.Tuned(type, body.revision), body),
                               body.motion, allowed, drive, cache);
  }
  if (body.carried > (body.motion.grounded ? 0 : 1)) --body.carried;
  if (body.steps_to_next > 0) ScheduleRevision(game, type, body.next_revision, body.steps_to_next - 1, body);
  return advance;
}

void ScheduleRevision(const GameDefinition& game, const ActorType& type, Revision next, int64_t steps,
                      Body& body) {
  body.next_revision = next;
  body.steps_to_next =
      static_cast<uint8_t>(next == body.revision ? 0 : std::clamp<int64_t>(steps, 0, UINT8_MAX));
  if (body.steps_to_next > 0 || body.revision == next) return;
  const Revision before = std::exchange(body.revision, next);
  if (!body.effects) return;
  MovementEffects effects = *body.effects;
  effects.attributes = Retuned(game.Tuned(type, before), game.Tuned(type, next), effects.attributes);
  for (MovementEffect& entry : effects.list) {
    if (!entry.last_step && !entry.IsOfRun()) entry.revision = next;
  }
  body.effects = Evaluate(game, game.Tuned(type, next), std::move(effects));
}

void AddImpulse(const ActorType& type, Vec3 velocity, Body& body) {
  const auto sum = [](int32_t a, int32_t b) {
    return std::clamp(a + b, -kMaxMovementRate, kMaxMovementRate);
  };
  Vec3& total = body.motion.velocity;
  total = {sum(total.x, velocity.x), sum(total.y, velocity.y), sum(total.z, velocity.z)};
  const int64_t braking = std::max(TuningOf(type, body).acceleration, 1);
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
  if (p.IsLive() && p.revision != Revision{}) digest.Add(p.revision);
  if (body.next_revision != Revision{}) digest.Add(body.revision, body.next_revision, body.steps_to_next);
  if (body.is_attached) digest.Add(body.is_attached);
  if (body.clock != 0) digest.Add(body.clock);
  if (body.effects) {
    const MovementTuning tuning = TuningOf(type, body);
    for (const LinkableTuning& linkable : kLinkableTunings) digest.Add(tuning.*linkable.member);
    digest.Add(body.effects->forbids_moving, body.effects->forbids_turning);
    for (const MovementEffect& entry : body.effects->list) {
      if (entry.last_step) digest.Add(entry.effect, entry.stacks, *entry.last_step - body.steps);
    }
  }
  if (IsMovedByServer(type, body)) {
    digest.Add(body.motion.pose.position);
    digest.Add(body.motion.velocity);
    digest.Add(body.motion.pose.yaw, body.motion.pose.pitch, body.motion.grounded);
  }
  return digest.Get();
}

}  // namespace throng
