#include "server/gameplay/players.h"

#include <utility>

namespace throng {

void Players::Join(PlayerId id, const std::shared_ptr<const Account>& account) {
  if (!Supersede(id, *account)) return world_.Report(event::Dismissed{id, {DisconnectReason::kReplaced}});
  players_[id] = {account};
  if (std::optional<std::string> refusal = hooks_.admit(id, account))
    return Refuse(id, {DisconnectReason::kRefused, std::move(*refusal)});
  const std::optional<PawnChoice> choice = hooks_.choose_pawn(id);
  if (!choice) return Refuse(id, {DisconnectReason::kRefused});

  Pose pose = choice->position ? Pose{*choice->position}
                               : spawn_points_.Pick(choice->type.value_or(world_.Game().pawn_type));
  pose.yaw = choice->yaw.value_or(pose.yaw);
  if (const Result<> spawned = SpawnPawn(id, *choice, pose); !spawned) {
    if (spawned.GetError().may_pass) return Refuse(id, {DisconnectReason::kServerFull});
    hooks_.pawn_failed(spawned.GetError());
    return Refuse(id, {DisconnectReason::kRefused});
  }
  world_.Report(event::Entered{id, 0, pose.position});
  untold_.insert(id);
  hooks_.join(id);
}

// An account's older login may not have left yet, or may only now be joining.
bool Players::Supersede(PlayerId id, const Account& account) {
  if (account.name.empty()) return true;
  if (const auto rival = logins_.find(account.name); rival != logins_.end()) {
    if (players_.at(rival->second).account->login > account.login) return false;
    Leave(rival->second, DisconnectReason::kReplaced);
  }
  logins_[account.name] = id;
  return true;
}

Result<> Players::SpawnPawn(PlayerId id, const PawnChoice& choice, const Pose& pose) {
  if (!choice.has_pawn) return {};
  const SpawnOrder order{choice.type.value_or(world_.Game().pawn_type), pose, choice.values, id};
  const Result<ActorId> pawn = lifecycle_.Spawn(order, [&](ActorId actor) { Possess(id, actor); });
  if (!pawn) return pawn.GetError();
  return {};
}

void Players::Suspend(PlayerId id) {
  if (!Contains(id)) return;
  players_.at(id).is_suspended = true;
  bodies_.ForgetMoves(PawnOf(id));
  hooks_.suspend(id);
}

// The new view sends all that the world holds. What only the owner is told has to be told again.
void Players::Resume(PlayerId id) {
  if (!Contains(id)) return;
  Player& player = players_.at(id);
  player.is_suspended = false;
  world_.Report(event::Entered{id, ++player.resumes});
  for (const ActorId actor : world_.OwnedBy(id)) abilities_.Components().SendAgain(actor);
  untold_.insert(id);
  hooks_.resume(id);
}

void Players::Leave(PlayerId id, DisconnectReason reason) {
  world_.ReportLeave(id);
  if (!Contains(id)) return;
  hooks_.leave(id, reason);
  Remove(id);
}

void Players::Kick(PlayerId id, std::string text) {
  if (Contains(id) && !std::exchange(players_.at(id).is_kicked, true))
    world_.Report(event::Dismissed{id, {DisconnectReason::kKicked, std::move(text)}});
}

void Players::Refuse(PlayerId id, Farewell farewell) {
  world_.Report(event::Dismissed{id, std::move(farewell)});
  Remove(id);
}

void Players::Remove(PlayerId id) {
  const Player player = std::move(players_.extract(id).mapped());
  logins_.erase(player.account->name);
  by_pawn_.erase(player.pawn);
  untold_.erase(id);
  world_.GetAudiences().LeaveAll(id);
  for (const ActorId actor : world_.OwnedBy(id)) lifecycle_.Destroy(actor, EndReason::kOwnerLeft);
  hooks_.forget(id);
}

// The scripts of the abilities that it lets go of run last, since they may possess again.
void Players::Possess(PlayerId id, ActorId pawn) {
  Player& player = players_.at(id);
  const ActorId old = std::exchange(player.pawn, pawn);
  if (old == pawn) return;
  if (player.was_told) ++player.possession;
  untold_.insert(id);
  by_pawn_.erase(old);
  bodies_.RemovePawn(old);
  if (pawn) {
    by_pawn_[pawn] = id;
    bodies_.AddPawn(pawn, player.possession);
  }
  if (world_.Contains(old)) abilities_.Release(old, std::nullopt);
}

void Players::Publish() {
  for (const ActorId actor : world_.DestroyedOnThisFrame()) {
    if (const auto steered = by_pawn_.find(actor); steered != by_pawn_.end()) Possess(steered->second, {});
  }
  for (const PlayerId id : std::exchange(untold_, {})) {
    players_.at(id).was_told = true;
    const ActorId pawn = PawnOf(id);
    world_.Report(
        event::Possessed{id, {pawn, pawn ? world_.TypeIdOf(pawn) : TypeId{}, players_.at(id).possession}});
    bodies_.Introduce(pawn);
    abilities_.Components().SendAgain(pawn);
  }
}

ActorId Players::PawnOf(PlayerId id) const {
  const auto player = players_.find(id);
  return player != players_.end() && world_.Contains(player->second.pawn) ? player->second.pawn : ActorId{};
}

}  // namespace throng
