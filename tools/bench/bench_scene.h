// What `throng bench` runs: a game, what moves its actors, and the network, each as the options or the
// workload say.
#pragma once

#include <memory>

#include "common/base/random.h"
#include "protocol/transport/simulated/simulated_network.h"
#include "server/crowd/workload.h"
#include "server/gameplay/simulation.h"
#include "tools/commands.h"

namespace throng {

struct BenchScene {
  enum class Pawns : uint8_t {
    kInCrowd,    // the workload moves them
    kOnlookers,  // they stand by, and are not among the actors that were asked for
    kPlayed,     // they start where the workload says, and are then played by bots
  };

  GameContent game;
  std::unique_ptr<Workload> workload;
  size_t actors = 0;  // of the workload
  size_t clients = 0;
  Pawns pawns{};
  Caps caps;
  Link link;
  bool is_festive = false;
};

Result<BenchScene> MakeBenchScene(const BenchOptions& options);

// One frame of the festival: its actors wave, and change their emotes and hats. Returns how many waved.
uint64_t Celebrate(World& world, Abilities& abilities, std::span<const ActorId> actors, Random& random);

}  // namespace throng
