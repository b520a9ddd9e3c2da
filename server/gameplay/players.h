// The players that are in the world, with or without a connection, and the pawn that each steers.
#pragma once

#include <map>
#include <set>

#include "server/gameplay/level/spawn_points.h"
#include "server/gameplay/lifecycle.h"

namespace throng {

class Players {
 public:
  Players(World& world, Bodies& bodies, Abilities& abilities, Lifecycle& lifecycle, SpawnPoints& spawn_points,
          const Hooks& hooks)
      : world_(world),
        bodies_(bodies),
        abilities_(abilities),
        lifecycle_(lifecycle),
        spawn_points_(spawn_points),
        hooks_(hooks) {}

  // What the seats report. The last three may name a player that the world has refused or replaced.
  void Join(PlayerId id, const std::shared_ptr<const Account>& account);
  void Suspend(PlayerId id);
  void Resume(PlayerId id);
  void Leave(PlayerId id, DisconnectReason reason);

  // It leaves a few frames later, once its seat has been taken from it.
  void Kick(PlayerId id, std::string text);
  // One of the player's own actors, or none. The player must be in the world.
  void Possess(PlayerId id, ActorId pawn);
  // At the end of each frame: tells the players whose pawns have changed.
  void Publish();

  bool Contains(PlayerId id) const { return players_.contains(id); }
  bool IsSuspended(PlayerId id) const { return Contains(id) && players_.at(id).is_suspended; }
  bool MayCall(PlayerId id) const { return Contains(id) && !players_.at(id).is_kicked; }
  // No actor if the player has left, or has no pawn.
  ActorId PawnOf(PlayerId id) const;

 private:
  struct Player {
    std::shared_ptr<const Account> account;
    ActorId pawn;
    uint16_t possession = 0;  // 0 for the first that it is told of
    uint32_t resumes = 0;
    bool was_told = false;
    bool is_suspended = false;
    bool is_kicked = false;
  };

  bool Supersede(PlayerId id, const Account& account);
  Result<> SpawnPawn(PlayerId id, const PawnChoice& choice, const Pose& pose);
  void Refuse(PlayerId id, Farewell farewell);
  void Remove(PlayerId id);

  World& world_;
  Bodies& bodies_;
  Abilities& abilities_;
  Lifecycle& lifecycle_;
  SpawnPoints& spawn_points_;
  const Hooks& hooks_;
  std::map<PlayerId, Player> players_;
  std::map<std::string, PlayerId> logins_;
  std::map<ActorId, PlayerId> by_pawn_;
  std::set<PlayerId> untold_;
};

}  // namespace throng
