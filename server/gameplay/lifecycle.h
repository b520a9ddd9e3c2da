// Takes actors into and out of play.
#pragma once

#include <set>

#include "server/content/content.h"
#include "server/gameplay/abilities.h"
#include "server/gameplay/hooks.h"
#include "server/world/world.h"

namespace throng {

class Lifecycle {
 public:
  Lifecycle(World& world, Bodies& bodies, Abilities& abilities, const Hooks& hooks)
      : world_(world), bodies_(bodies), abilities_(abilities), hooks_(hooks) {}

  // Chooses the components, writes the values and runs begin-play, which may destroy the actor again.
  // `prepare` runs on the actor just before that. An error that may pass says that the world is full.
  Result<ActorId> Spawn(const SpawnOrder& order, const std::function<void(ActorId)>& prepare = {});

  // Runs end-play first. It does nothing to an actor that is gone, or going.
  void Destroy(ActorId actor, EndReason reason = EndReason::kDestroyed);

  // For what else keeps track of actors: after the spawn, which an error undoes; before end-play; and after
  // it.
  std::function<Result<>(ActorId, const SpawnOrder&)> on_spawn;
  std::function<void(ActorId)> on_ending;
  std::function<void(ActorId)> on_destroy;

 private:
  World& world_;
  Bodies& bodies_;
  Abilities& abilities_;
  const Hooks& hooks_;
  std::set<ActorId> ending_;
};

}  // namespace throng
