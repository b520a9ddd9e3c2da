#include "common/ability.h"

#include <utility>

#include "common/movement.h"

namespace throng {

bool CanExecute(const AbilityDefinition& ability, const Pose& caster) {
  return !ability.requires_ground || IsGrounded(caster);
}

bool AbilityComponent::Grant(AbilityId ability) { return !std::exchange(EntryOf(ability).granted, true); }

bool AbilityComponent::Revoke(AbilityId ability) { return std::exchange(EntryOf(ability).granted, false); }

bool AbilityComponent::IsGranted(AbilityId ability) const {
  return IndexOf(ability) < entries_.size() && entries_[IndexOf(ability)].granted;
}

void AbilityComponent::StartCooldowns(AbilityId ability, const AbilityDefinition& definition,
                                      TickNumber tick) {
  // A cooldown of nothing must not block a request that names a slightly earlier tick.
  if (definition.cooldown_ticks > 0) EntryOf(ability).ready = tick + definition.cooldown_ticks;
  if (global_cooldown_ticks_ > 0) all_ready_ = tick + global_cooldown_ticks_;
}

AbilityComponent::Entry& AbilityComponent::EntryOf(AbilityId ability) {
  if (IndexOf(ability) >= entries_.size()) entries_.resize(IndexOf(ability) + 1);
  return entries_[IndexOf(ability)];
}

}  // namespace throng
