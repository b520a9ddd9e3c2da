// Takes actors into and out of play, and keeps the roll of the clients that can own them.
#pragma once

#include <map>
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
  // `prepare` runs on the actor just before that.
  Result<ActorId> Spawn(const SpawnOrder& order, const std::function<void(ActorId)>& prepare = {});

  // Runs end-play first. It does nothing to an actor that is gone, or going.
  void Destroy(ActorId actor, EndReason reason = EndReason::kDestroyed);

  void Join(ConnectionId connection, const std::shared_ptr<const Account>& account, const Pose& pose);
  void Leave(ConnectionId connection);

  bool IsConnected(ConnectionId connection) const { return pawns_.contains(connection); }

  // No actor if the client has left, or its pawn was destroyed.
  ActorId PawnOf(ConnectionId connection) const;

 private:
  bool Supersede(ConnectionId connection, const std::shared_ptr<const Account>& account);
  void Dismiss(ConnectionId connection);

  World& world_;
  Bodies& bodies_;
  Abilities& abilities_;
  const Hooks& hooks_;
  std::map<ConnectionId, ActorId> pawns_;
  std::map<ConnectionId, std::shared_ptr<const Account>> accounts_;  // that have names
  std::map<std::string, ConnectionId> logins_;
  std::set<ActorId> ending_;
};

}  // namespace throng
