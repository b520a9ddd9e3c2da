// The server's side of abilities: it grants them, and judges each request.
#pragma once

#include <functional>
#include <vector>

#include "common/ability.h"
#include "server/frame/commands.h"
#include "server/world/world.h"

namespace throng {

class Abilities {
 public:
  // A cooldown runs from the frame that the request names, so that latency does not lower the rate of fire.
  // The server holds that frame to this window around its own tick. A client that lies gains the window
  // once, not on each cast, because every cooldown starts no earlier than the last one ended.
  static constexpr int kMaxTicksBehind = 15;
  static constexpr int kMaxTicksAhead = 2;

  using CanExecuteHook = std::function<bool(const World& world, ActorId caster)>;

  explicit Abilities(World& world) : world_(world), hooks_(world.Game().abilities.size()) {}

  void Grant(ActorId actor, AbilityId ability);
  void Revoke(ActorId actor, AbilityId ability);

  // Adds a rule that only the server knows to those in the ability's definition.
  void SetCanExecute(AbilityId ability, CanExecuteHook hook) { hooks_[IndexOf(ability)] = std::move(hook); }

  // Answers the owner, and tells the caster's foreground if the ability is executed.
  void Judge(ConnectionId owner, ActorId caster, const command::RequestAbility& request);

 private:
  struct Holder {
    ActorId actor;
    AbilityComponent component;
  };

  AbilityComponent& ComponentOf(ActorId actor);
  void ReportGrant(ActorId actor, AbilityId ability, bool granted);
  Verdict Execute(ActorId caster, AbilityId ability, TickNumber tick);

  World& world_;
  std::vector<CanExecuteHook> hooks_;  // by AbilityId
  std::vector<Holder> holders_;        // by slot
};

}  // namespace throng
