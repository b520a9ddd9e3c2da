// One wake of the tick thread: applies the clients' commands to the world and steps it.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "common/base/random.h"
#include "server/frame/commands.h"
#include "server/gameplay/abilities.h"
#include "server/gameplay/combat/melee.h"
#include "server/gameplay/maps.h"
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
        melee_(world, bodies_, abilities_.Components(), hooks_, content.max_rewind_frames),
        maps_(content.maps, lifecycle_, bodies_),
        random_(seed) {}

  // Consumes the batch. Moves, with the requests that go with them, and property writes apply on every frame.
  // The rest waits for a tick.
  void Step(CommandBatch& batch);
  // Ends the frame and begins the next.
  PublishedFrame Publish();

  // A pawn's owner is told of either. Observers see a move spread over the frames until the next. After a
  // teleport they snap to the new pose, and the actor has lost its speed.
  void Move(ActorId actor, const Pose& pose);
  void Teleport(ActorId actor, const Pose& pose);

  Bodies& GetBodies() { return bodies_; }
  Hooks& GetHooks() { return hooks_; }
  Abilities& GetAbilities() { return abilities_; }
  Lifecycle& GetLifecycle() { return lifecycle_; }
  Maps& GetMaps() { return maps_; }
  Calls& GetCalls() { return calls_; }
  bool HasJoinsOrLeavesWaiting() const { return !passages_.empty(); }
  Refusals Refused() const { return {writes_.Refused(), calls_.Refused(), bodies_.RefusedPoses()}; }

 private:
  struct Passage {
    ConnectionId connection;
    std::shared_ptr<const Account> joins_as;  // or null, if it leaves
  };

  void Take(Command& command);
  void FollowSteps();
  void Tick();
  Pose PickSpawnPose();

  World& world_;
  Hooks hooks_;
  Bodies bodies_{world_};
  OwnerWrites writes_{world_, hooks_};
  Abilities abilities_{world_, bodies_, hooks_};
  Lifecycle lifecycle_{world_, bodies_, abilities_, hooks_};
  Calls calls_{world_, lifecycle_, hooks_};
  Melee melee_;
  Maps maps_;
  Random random_;

  std::deque<Passage> passages_;
  std::vector<MontageStep> montage_steps_;
};

}  // namespace throng
