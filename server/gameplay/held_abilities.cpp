// The part of Abilities for what lasts until its release, and for the effects that change a movement.
#include "server/gameplay/abilities.h"

namespace throng {
namespace {

// An owner pays its drains for itself, and is told the state after every so many.
constexpr uint32_t kDrainsPerState = 10;

constexpr size_t kHoldsAhead = 8;

}  // namespace

// It takes the place of the ability's last hold, which the commit that follows ends in the component.
void Abilities::BeginHold(const std::shared_ptr<Run>& run, bool by_owner) {
  for (const std::shared_ptr<Run>& earlier : RunsOf(run->caster, run->ability)) {
    if (std::exchange(earlier->is_holding, false))
      ChangeMovement(run->caster, MovementChange::EndRun(FirstKeyOf(earlier->next_key_)));
  }
  run->is_holding = true;
  run->is_drain_predicted = by_owner && world_.Game().Ability(run->ability).predicted.cost;
  run->paid_on = bodies_.StepsOf(run->caster);
  holds_.push_back(run);
}

// Before each round of steps. A drain counts the pawn's steps, so that its owner knows on which one it runs
// out.
void Abilities::ServeHolds() {
  for (const std::shared_ptr<Run>& run : holds_) {
    Prefetch(&run->caster);
    Prefetch(&run->is_holding);
  }
  std::erase_if(holds_, [](const std::shared_ptr<Run>& run) { return !run->is_holding; });
  if (holds_.empty()) return;
  const ScriptBudget budget(hooks_.scheduler, Work::kDrains);
  const size_t count = holds_.size();
  size_t taken = 0;
  for (; taken < count && budget.IsLeft(); ++taken) {
    if (taken + kHoldsAhead < count) bodies_.PrefetchStepsOf(holds_[taken + kHoldsAhead]->caster);
    Run& run = *holds_[taken];
    if (!run.is_holding || !world_.Contains(run.caster)) continue;
    if (!run.IsReleased()) {
      Drain(run);
    } else if (!bodies_.HasEffectsOf(run.caster, FirstKeyOf(run.next_key_))) {
      EndHold(run);
    }
  }
  if (taken < count) std::ranges::rotate(holds_, holds_.begin() + static_cast<ptrdiff_t>(taken));
}

void Abilities::Drain(Run& run) {
  if (world_.Game().Ability(run.ability, run.revision).drain.empty()) return;
  const uint32_t steps = bodies_.StepsOf(run.caster);
  if (steps - run.paid_on < kStepsPerDrain) return;
  // What the script budget has put off is made up for, but not the leap of a new possession.
  run.paid_on = steps - run.paid_on <= kFramesPerSecond ? run.paid_on + kStepsPerDrain : steps;
  bool has_paid = false;
  components_.ChangeUntold(run.caster, [&](AbilityComponent& component) {
    has_paid = PayDrain(component, run.ability, run.caster);
    if (has_paid && (!run.is_drain_predicted || component.FindHold(run.ability)->paid % kDrainsPerState == 0))
      components_.SendAgain(run.caster);
  });
  if (!has_paid) Release(run.caster, run.ability);
}

// Under a ceiling the hold goes on, at no cost, until there is room to be without its effects.
void Abilities::LetGo(Run& run) {
  ChangeMovement(run.caster, MovementChange::ReleaseRun(FirstKeyOf(run.next_key_)));
  if (!bodies_.HasEffectsOf(run.caster, FirstKeyOf(run.next_key_))) EndHold(run);
}

void Abilities::EndHold(Run& run) {
  if (std::exchange(run.is_holding, false) && world_.Contains(run.caster))
    components_.Change(run.caster, [&](AbilityComponent& component) { component.EndHold(run.ability); });
}

void Abilities::FollowMovement(ActorId actor, const MovementSources& before, const MovementSources& after) {
  const auto link_of = [this](RunId id) {
    const Run* run = Find(id);
    if (run == nullptr) return RunLink{};
    const AbilityDefinition& ability = world_.Game().Ability(run->ability);
    return RunLink{FirstKeyOf(run->next_key_), !run->lasts && (ability.montage || ability.attack)};
  };
  ChangeMovement(actor, Difference(world_.Game(), before, after, link_of));
}

void Abilities::ChangeMovement(ActorId actor, const MovementChange& change) {
  if (!change.IsEmpty() && world_.Contains(actor) && !world_.TypeOf(actor).movement_links.IsEmpty())
    bodies_.Change(actor, change);
}

}  // namespace throng
