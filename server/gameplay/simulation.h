// One wake of the tick thread: applies the clients' commands to the world and steps it.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "server/frame/commands.h"
#include "server/gameplay/abilities.h"
#include "server/gameplay/combat/melee.h"
#include "server/gameplay/maps.h"
#include "server/gameplay/players.h"
#include "server/gameplay/requests/calls.h"
#include "server/gameplay/requests/owner_writes.h"

namespace throng {

// What clients sent that was not allowed.
struct Refusals {
  uint64_t writes = 0;
  uint64_t calls = 0;
  uint64_t poses = 0;
};

class Simulation {
 public:
  Simulation(World& world, const GameContent& content, uint64_t seed)
      : world_(world),
        players_(world, bodies_, abilities_, lifecycle_, hooks_, seed),
        melee_(world, bodies_, abilities_.Components(), hooks_, content.max_rewind_frames),
        maps_(content.maps, lifecycle_, bodies_) {}

  // Consumes the batch. Moves, with the requests that go with them, and property writes apply on every frame.
  // The rest waits for a tick.
  void Step(CommandBatch& batch);
  // Ends the frame and begins the next.
  PublishedFrame Publish();

  // A pawn's owner is told of either. Observers see a move spread over the frames until the next. After a
  // teleport they snap to the new pose, and the actor has lost its speed. A new position frees an attached
  // actor.
  void Move(ActorId actor, const Pose& pose);
  void Teleport(ActorId actor, const Pose& pose);

  Bodies& GetBodies() { return bodies_; }
  Hooks& GetHooks() { return hooks_; }
  Abilities& GetAbilities() { return abilities_; }
  Lifecycle& GetLifecycle() { return lifecycle_; }
  Players& GetPlayers() { return players_; }
  Maps& GetMaps() { return maps_; }
  Calls& GetCalls() { return calls_; }
  bool HasJoinsOrLeavesWaiting() const { return !passages_.empty(); }
  Refusals Refused() const { return {writes_.Refused(), calls_.Refused(), bodies_.RefusedPoses()}; }

 private:
  void Take(Command& command);
  void FollowSteps();
  void Tick();
  void Pass(const Command& passage);

  World& world_;
  Hooks hooks_;
  Bodies bodies_{world_};
  OwnerWrites writes_{world_, hooks_};
  Abilities abilities_{world_, bodies_, hooks_};
  Lifecycle lifecycle_{world_, bodies_, abilities_, hooks_};
  Players players_;
  Calls calls_{world_, players_, hooks_};
  Melee melee_;
  Maps maps_;

  std::deque<Command> passages_;  // joins, suspensions, resumes and leaves
  std::vector<MontageStep> montage_steps_;
};

}  // namespace throng
