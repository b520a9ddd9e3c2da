// One wake of the tick thread: applies the clients' commands to the world and steps it.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "common/random.h"
#include "server/frame/commands.h"
#include "server/gameplay/abilities.h"
#include "server/gameplay/calls.h"
#include "server/gameplay/maps.h"
#include "server/gameplay/movers.h"
#include "server/gameplay/owner_movers.h"
#include "server/gameplay/owner_writes.h"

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
      : world_(world), maps_(content.maps, lifecycle_), random_(seed) {}

  // Consumes the batch. Moves and property writes apply on every frame; the rest waits for a tick.
  void Step(CommandBatch& batch);

  // The owner of an owner-moved pawn is told of either. After a teleport observers snap to the new pose, and
  // a
  // pawn has lost its speed.
  void Move(ActorId actor, const Pose& pose);
  void Teleport(ActorId actor, const Pose& pose);

  // Adds to the velocity of an actor that the server moves, in units a second.
  void AddImpulse(ActorId actor, Vec3 velocity) { movers_.Push(actor, velocity); }

  Hooks& GetHooks() { return hooks_; }
  Abilities& GetAbilities() { return abilities_; }
  Lifecycle& GetLifecycle() { return lifecycle_; }
  Maps& GetMaps() { return maps_; }
  Calls& GetCalls() { return calls_; }
  Refusals Refused() const { return {writes_.Refused(), calls_.Refused(), owner_movers_.Refused()}; }

 private:
  struct Passage {
    ConnectionId connection;
    bool joins = false;
  };

  void Take(Command& command);
  void Tick();
  void Join(ConnectionId connection);
  Pose PickSpawnPose();

  World& world_;
  Hooks hooks_;
  Movers movers_{world_};
  OwnerMovers owner_movers_{world_};
  OwnerWrites writes_{world_, hooks_};
  Abilities abilities_{world_, hooks_};
  Lifecycle lifecycle_{world_, abilities_, hooks_};
  Calls calls_{world_, lifecycle_, hooks_};
  Maps maps_;
  Random random_;

  std::deque<Passage> passages_;
};

}  // namespace throng
