#include "server/gameplay/level/platforms.h"

namespace throng {

Result<> Platforms::Add(ActorId actor, const ColliderPath& path) {
  const std::optional<uint16_t> geometry = world_.Game().ColliderOf(world_.TypeIdOf(actor));
  if (!geometry) return {};
  if (world_.GetColliders().All().size() == kMaxColliders)
    return Error{"the world has at most " + std::to_string(kMaxColliders) + " colliders", true};
  Set({.actor = actor,
       .geometry = *geometry,
       .start = world_.GetTerrain().clock,
       .path = {{{world_.PoseOf(actor).position, world_.PoseOf(actor).yaw}}}});
  return path.legs.empty() ? Result<>{} : MoveAlong(actor, path);
}

void Platforms::NoteMove(ActorId actor) {
  if (world_.GetColliders().Find(actor) != nullptr) std::ignore = MoveAlong(actor, {});
}

void Platforms::Remove(ActorId actor) {
  const Colliders::Entry* entry = world_.GetColliders().Find(actor);
  if (entry == nullptr) return;
  bodies_.WakeWithin(entry->reach);
  moving_.erase(actor);
  arrived_.erase(actor);
  ++changes_;
}

Result<> Platforms::MoveAlong(ActorId actor, const ColliderPath& path) {
  Result<std::vector<Waypoint>> waypoints = path.WaypointsFrom(world_.PoseOf(actor));
  if (!waypoints) return waypoints.GetError();
  if (!IsMoving(actor) && path.legs.empty() && waypoints->front().pose == Of(actor).path.back().pose)
    return {};
  Set({actor, Of(actor).geometry, Of(actor).is_on, path.loops, world_.GetTerrain().clock,
       std::move(*waypoints)});
  arrived_.erase(actor);
  if (path.legs.empty()) moving_.erase(actor);
  if (!path.legs.empty()) moving_.insert(actor);
  return {};
}

void Platforms::SetOn(ActorId actor, bool is_on) {
  Collider collider = Of(actor);
  if (std::exchange(collider.is_on, is_on) != is_on) Set(collider);
}

void Platforms::Set(const Collider& collider) {
  if (const Colliders::Entry* before = world_.GetColliders().Find(collider.actor))
    bodies_.WakeWithin(before->reach);
  world_.SetCollider(collider);
  bodies_.WakeWithin(world_.GetColliders().Find(collider.actor)->reach);
  ++changes_;
}

// A path's start is renewed before the clock, which wraps, could be taken for one before it.
void Platforms::Step() {
  constexpr ColliderClock kRenewalFrames = 1 << 28;
  const ColliderClock clock = world_.GetTerrain().clock;
  for (const auto& [actor, entry] :
       clock % kRenewalFrames == 0 ? world_.GetColliders().All() : std::map<ActorId, Colliders::Entry>()) {
    Collider collider = entry.collider;
    const uint32_t length = std::max(collider.path.back().frames, 1U);
    collider.start += (std::max(clock - collider.start, length) - length) / length * length;
    world_.SetCollider(collider);
  }
  std::erase_if(moving_, [&](ActorId actor) {
    world_.SetPose(actor, Of(actor).PoseAt(clock));
    if (Of(actor).IsMovingAt(clock)) return false;
    arrived_.insert(actor);
    ++changes_;
    return true;
  });
}

void Platforms::ReportArrivals() {
  if (arrived_.empty()) return;
  for (const ScriptBudget budget(hooks_.scheduler, Work::kMoveEnds); !arrived_.empty() && budget.IsLeft();)
    hooks_.move_end(arrived_.extract(arrived_.begin()).value(), true);
}

}  // namespace throng
