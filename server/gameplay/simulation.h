// One wake of the tick thread: applies the clients' commands to the world and steps it.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "server/frame/commands.h"
#include "server/gameplay/abilities.h"
#include "server/gameplay/combat/attacks.h"
#include "server/gameplay/combat/projectiles.h"
#include "server/gameplay/level/maps.h"
#include "server/gameplay/level/platforms.h"
#include "server/gameplay/level/triggers.h"
#include "server/gameplay/movement/path_followers.h"
#include "server/gameplay/movement/solid_bodies.h"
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
  Simulation(World& world, const GameContent& content, uint64_t seed, WorkerPool& workers);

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

  // Tells the navigation of the level as it is. Before the first frame it waits for the navmesh, too.
  void UpdateNavigation();

  Bodies& GetBodies() { return bodies_; }
  Hooks& GetHooks() { return hooks_; }
  Abilities& GetAbilities() { return abilities_; }
  Lifecycle& GetLifecycle() { return lifecycle_; }
  Players& GetPlayers() { return players_; }
  Maps& GetMaps() { return maps_; }
  SpawnPoints& GetSpawnPoints() { return spawn_points_; }
  Platforms& GetPlatforms() { return platforms_; }
  Triggers& GetTriggers() { return triggers_; }
  Rays& GetRays() { return rays_; }
  Projectiles& GetProjectiles() { return projectiles_; }
  Navigation& GetNavigation() { return navigation_; }
  PathFollowers& GetPathFollowers() { return path_followers_; }
  Attacks& GetAttacks() { return attacks_; }
  Calls& GetCalls() { return calls_; }
  bool HasJoinsOrLeavesWaiting() const { return !passages_.empty(); }
  Refusals Refused() const { return {writes_.Refused(), calls_.Refused(), bodies_.RefusedPoses()}; }

 private:
  void Take(Command& command);
  void FollowSteps();
  void FollowFalls();
  void Tick();
  void Pass(const Command& passage);

  World& world_;
  Hooks hooks_;
  Bodies bodies_;
  OwnerWrites writes_{world_, hooks_};
  Abilities abilities_{world_, bodies_, hooks_};
  Lifecycle lifecycle_{world_, bodies_, abilities_, hooks_};
  SpawnPoints spawn_points_;
  Players players_{world_, bodies_, abilities_, lifecycle_, spawn_points_, hooks_};
  Calls calls_{world_, players_, hooks_};
  History history_;
  Rays rays_;
  Attacks attacks_;
  Projectiles projectiles_{world_, bodies_, rays_, abilities_.Components(), lifecycle_, hooks_};
  Maps maps_;
  Platforms platforms_{world_, bodies_, hooks_};
  Triggers triggers_;
  SolidBodies solid_bodies_;
  Navigation navigation_{world_.Game()};
  PathFollowers path_followers_{world_, bodies_, navigation_, hooks_};
  bool has_stepped_ = false;

  std::deque<Command> passages_;  // joins, suspensions, resumes and leaves
  std::vector<MontageStep> montage_steps_;
};

}  // namespace throng
