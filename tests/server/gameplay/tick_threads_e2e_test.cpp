#include "server/recording/state_hash.h"
#include "tests/support/arena.h"
#include "tests/support/moves.h"

namespace throng {
namespace {

struct Brawl {
  std::vector<uint64_t> hashes;
  size_t wounded = 0;
  size_t moved = 0;
};

// Fighters fill three chunks of slots around arena's solid brute, and each tenth rides on the one that is
// 1,100 slots before it.
Brawl RunBrawl(size_t threads) {
  HarnessOptions options;
  options.server.tick_threads = threads;
  Arena arena(options);
  const Wizard player(arena, BadLink());
  player.client.SetInput({.x = 20'000});
  World& world = arena.GetWorld();
  Simulation& simulation = arena.GetServer().GetSimulation();

  std::vector<ActorId> fighters;
  const auto start_of = [](size_t i) {
    return At(-90 + 1.2 * static_cast<int>(i % 50), 5 + 1.2 * static_cast<int>(i / 50));
  };
  for (size_t i = 0; i < 2500; ++i) {
    fighters.push_back(*simulation.GetLifecycle().Spawn({world.TypeIdOf(player.pawn), start_of(i)}));
    if (i >= 1100 && i % 10 == 0) REQUIRE(simulation.GetBodies().Attach(fighters[i], {fighters[i - 1100]}));
  }

  Brawl brawl;
  Random random(1);
  StateHash hash;
  for (int frame = 0; frame < 60; ++frame) {
    for (int order = 0; order < 100; ++order) {
      const ActorId fighter = fighters[random.Below(static_cast<uint32_t>(fighters.size()))];
      simulation.GetBodies().Steer(fighter, static_cast<int16_t>(random.Next()),
                                   static_cast<int16_t>(random.Next()));
      if (order % 10 == 0)
        REQUIRE(simulation.GetAbilities().ExecuteAbility({fighter, player.Id("LightAttack")}));
    }
    const FrameNumber now = world.Now();
    arena.Step();
    const FrameFeed::Delivery published = arena.GetServer().Feed().Take(now);
    brawl.hashes.push_back(hash.Add(world.Game(), *published.coded->frame, *published.events.front()));
  }
  for (size_t i = 0; i < fighters.size(); ++i) {
    brawl.wounded += AttributeOf(arena, fighters[i], "Health") < 100 ? 1 : 0;
    brawl.moved += MetresBetween(world.PoseOf(fighters[i]), start_of(i)) > 0.1 ? 1 : 0;
  }
  return brawl;
}

}  // namespace

TEST_CASE("A frame has the same bits on any number of tick threads") {
  const Brawl alone = RunBrawl(1);
  CHECK(alone.wounded > 100);
  CHECK(alone.moved > 1000);
  for (const size_t threads : {2, 5}) CHECK(RunBrawl(threads).hashes == alone.hashes);
}

}  // namespace throng
