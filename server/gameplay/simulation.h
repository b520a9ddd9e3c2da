// One wake of the tick thread: applies the clients' commands to the world and steps it.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "common/random.h"
#include "server/frame/commands.h"
#include "server/gameplay/abilities.h"
#include "server/gameplay/movers.h"
#include "server/world/world.h"

namespace throng {

class Simulation {
 public:
  Simulation(World& world, uint64_t seed) : world_(world), movers_(world), abilities_(world), random_(seed) {}

  // Consumes the batch. Moves and property writes apply on every frame; the rest waits for a tick.
  void Step(CommandBatch& batch);

  Abilities& GetAbilities() { return abilities_; }

  // Writes that named a property which the client may not write, or a value that it cannot hold.
  uint64_t RefusedWrites() const { return refused_writes_; }

 private:
  void Apply(ConnectionId from, const command::Join& join);
  void Apply(ConnectionId from, const command::Leave& leave);
  void Apply(ConnectionId from, const command::WriteProperty& write);
  void Apply(ConnectionId from, const command::RequestAbility& request);
  Pose PickSpawnPose();

  World& world_;
  Movers movers_;
  Abilities abilities_;
  Random random_;
  std::map<ConnectionId, ActorId> pawns_;
  std::vector<Command> waiting_for_tick_;
  uint64_t refused_writes_ = 0;
};

}  // namespace throng
