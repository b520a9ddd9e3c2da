// Moves the actors that have colliders along their paths, and switches them on and off.
#pragma once

#include <deque>
#include <set>

#include "server/content/content.h"
#include "server/gameplay/hooks.h"
#include "server/gameplay/movement/bodies.h"

namespace throng {

// A function that takes an actor requires that it has a collider, unless it says otherwise.
class Platforms {
 public:
  Platforms(World& world, Bodies& bodies, const Hooks& hooks)
      : world_(world), bodies_(bodies), hooks_(hooks) {}

  // These three are for any actor: a new one, one that has been put somewhere, and one that is about to be
  // destroyed.
  Result<> Add(ActorId actor, const ColliderPath& path);
  void NoteMove(ActorId actor);
  void Remove(ActorId actor);

  // It sets out on the next frame. With no legs it stops.
  Result<> MoveAlong(ActorId actor, const ColliderPath& path);
  void SetOn(ActorId actor, bool is_on);
  bool IsMoving(ActorId actor) const { return moving_.contains(actor); }

  // Before the bodies' steps, and after.
  void Step();
  void ReportArrivals();

  // Counts the changes to those that are at rest.
  uint64_t Changes() const { return changes_; }

 private:
  const Collider& Of(ActorId actor) const { return world_.GetColliders().Find(actor)->collider; }
  void Set(const Collider& collider);

  World& world_;
  Bodies& bodies_;
  const Hooks& hooks_;
  std::set<ActorId> moving_;
  std::set<ActorId> arrived_;
  uint64_t changes_ = 0;
};

}  // namespace throng
