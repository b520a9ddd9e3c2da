// The one way to play a montage on the server. It gives the actor's ability component the open windows, and
// passes on what happens to the executions and the game's hooks.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "server/gameplay/ability_components.h"
#include "server/gameplay/movement/bodies.h"

namespace throng {

class Montages {
 public:
  Montages(World& world, Bodies& bodies, AbilityComponents& components, const Hooks& hooks)
      : world_(world), bodies_(bodies), components_(components), hooks_(hooks) {}

  // For a play, or an execution, that no owner has asked for.
  PlayKey NewKey() { return FirstKeyOfServer(++last_serial_); }

  Playback Of(ActorId actor) const { return bodies_.PlaybackOf(actor); }
  // Returns false if it did nothing. The hooks that it leads to may destroy the actor.
  bool Order(ActorId actor, const MontageOrder& order);
  void Follow(std::span<const MontageStep> montage_steps);

  // A play that another replaces has stopped.
  std::function<void(ActorId, PlayKey, MontagePhase)> on_phase;
  std::function<void(ActorId, const std::string&)> on_event;

 private:
  void UpdateWindows(ActorId actor);

  World& world_;
  Bodies& bodies_;
  AbilityComponents& components_;
  const Hooks& hooks_;
  uint32_t last_serial_ = 0;
};

}  // namespace throng
