#include "server/gameplay/abilities.h"

#include <algorithm>

namespace throng {

void Abilities::Grant(ActorId actor, AbilityId ability) {
  if (ComponentOf(actor).Grant(ability)) ReportGrant(actor, ability, true);
}

void Abilities::Revoke(ActorId actor, AbilityId ability) {
  if (ComponentOf(actor).Revoke(ability)) ReportGrant(actor, ability, false);
}

void Abilities::Judge(ConnectionId owner, ActorId caster, const command::RequestAbility& request) {
  const TickNumber now = TickAtOrAfter(world_.Now());
  const TickNumber tick =
      std::clamp(TickAtOrAfter(request.frame), now - kMaxTicksBehind, now + kMaxTicksAhead);
  const Verdict verdict =
      world_.Contains(caster) ? Execute(caster, request.ability, tick) : Verdict::kNotGranted;
  world_.Notify(
      {Audience::Only(owner), event::AbilityJudged{request.request, request.ability, verdict, tick}});
  if (verdict == Verdict::kAccepted) {
    world_.Notify({Audience::ForegroundOf(caster, owner), event::AbilityExecuted{caster, request.ability}});
  }
}

Verdict Abilities::Execute(ActorId caster, AbilityId ability, TickNumber tick) {
  AbilityComponent& component = ComponentOf(caster);

  // Only an ability that exists can have been granted.
  const Verdict verdict = component.Check(ability, tick, [&] {
    const CanExecuteHook& hook = hooks_[IndexOf(ability)];
    return CanExecute(world_.Game().Ability(ability), world_.PoseOf(caster)) &&
           (!hook || hook(world_, caster));
  });
  if (verdict == Verdict::kAccepted) {
    component.StartCooldowns(ability, world_.Game().Ability(ability), tick);
  }
  return verdict;
}

AbilityComponent& Abilities::ComponentOf(ActorId actor) {
  if (actor.slot >= holders_.size()) holders_.resize(actor.slot + 1U, {{}, AbilityComponent()});
  Holder& holder = holders_[actor.slot];
  if (holder.actor != actor) holder = {actor, AbilityComponent(world_.TypeOf(actor).global_cooldown_ticks)};
  return holder.component;
}

void Abilities::ReportGrant(ActorId actor, AbilityId ability, bool granted) {
  if (const ConnectionId owner = world_.OwnerOf(actor)) {
    world_.Notify({Audience::Only(owner), event::AbilityGranted{actor, ability, granted}});
  }
}

}  // namespace throng
