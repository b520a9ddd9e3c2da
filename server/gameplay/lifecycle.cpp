#include "server/gameplay/lifecycle.h"

namespace throng {

Result<ActorId> Lifecycle::Spawn(const SpawnOrder& order, const std::function<void(ActorId)>& prepare) {
  const TypeId type_id = hooks_.choose_components(order.type, order.values);
  const ActorType& type = world_.Game().Type(type_id);
  const auto writes = ResolveValues(type, order.values);
  if (!writes) return writes.GetError();
  if (order.owner && !IsConnected(order.owner)) return Error{"the owner has left"};
  const std::optional<ActorId> actor = world_.Spawn(type_id, order.pose, order.owner);
  if (!actor) return Error{"the world has no room for another actor"};

  for (const auto& [property, edit] : *writes) world_.Write(*actor, property, edit);
  bodies_.Add(*actor);
  if (prepare) prepare(*actor);
  abilities_.Components().HandOutKit(*actor);
  hooks_.begin_play(*actor);
  return *actor;
}

void Lifecycle::Destroy(ActorId actor, EndReason reason) {
  if (!world_.Contains(actor) || !ending_.insert(actor).second) return;
  abilities_.Retire(actor, [&] { hooks_.end_play(actor, reason); });
  ending_.erase(actor);
  world_.Destroy(actor);
}

void Lifecycle::Join(ConnectionId connection, const std::shared_ptr<const Account>& account,
                     const Pose& pose) {
  if (!Supersede(connection, account)) return world_.ReportJoin({.connection = connection, .refused = true});
  ActorId& pawn = pawns_[connection];
  if (!hooks_.admit(connection, account)) {
    world_.ReportJoin({.connection = connection, .refused = true});
    return Dismiss(connection);
  }
  const Result<ActorId> spawned = Spawn({world_.Game().pawn_type, pose, {}, connection}, [&](ActorId actor) {
    pawn = actor;
    bodies_.AddPawn(actor);
  });
  world_.ReportJoin({connection, pawn});
  spawned ? hooks_.join(connection) : Dismiss(connection);
  bodies_.Introduce(PawnOf(connection));
}

// Shards report in no common order, so an account's older login may not have left yet, or may only now be
// joining.
bool Lifecycle::Supersede(ConnectionId connection, const std::shared_ptr<const Account>& account) {
  if (account->name.empty()) return true;
  if (const auto rival = logins_.find(account->name); rival != logins_.end()) {
    if (accounts_.at(rival->second)->login > account->login) return false;
    Leave(rival->second);
  }
  accounts_[connection] = account;
  logins_[account->name] = connection;
  return true;
}

void Lifecycle::Leave(ConnectionId connection) {
  if (!IsConnected(connection)) return;
  hooks_.leave(connection);
  Dismiss(connection);
}

void Lifecycle::Dismiss(ConnectionId connection) {
  pawns_.erase(connection);
  if (const auto account = accounts_.extract(connection)) logins_.erase(account.mapped()->name);
  for (const ActorId actor : world_.OwnedBy(connection)) Destroy(actor, EndReason::kOwnerLeft);
  hooks_.dismiss(connection);
}

ActorId Lifecycle::PawnOf(ConnectionId connection) const {
  const auto pawn = pawns_.find(connection);
  return pawn != pawns_.end() && world_.Contains(pawn->second) ? pawn->second : ActorId{};
}

}  // namespace throng
