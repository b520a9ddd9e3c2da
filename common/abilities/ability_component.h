// One actor's attributes, effects, tags, grants, cooldowns and inventory. The server's copy is the truth; the
// owner gets its state whole, and runs the same rules on top of it to predict.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "common/abilities/state.h"
#include "common/game/game_definition.h"

namespace throng {

bool IsValid(const AbilityState& state, const GameDefinition& game, const ActorType& type);

class AbilityComponent {
 public:
  // The game must outlive it. The first has the type's attributes and nothing else yet.
  AbilityComponent(const GameDefinition& game, const ActorType& type, TickNumber now);
  AbilityComponent(const GameDefinition& game, const ActorType& type, AbilityState state)
      : game_(&game), type_(&type), state_(std::move(state)) {}

  const AbilityState& State() const { return state_; }
  const GameDefinition& Game() const { return *game_; }
  const ActorType& Type() const { return *type_; }

  // Runs the periods and the ends of effects, up to and including this tick.
  void Advance(TickNumber tick);
  TickNumber NextEvent() const { return TickAtOrAfter(TimeOfNextEvent()); }

  // Nothing for an attribute that the type lacks. A base is below the minimum by as much as damage has taken
  // of a bonus.
  std::optional<Amount> Base(AttributeId attribute) const;
  std::optional<Amount> Current(AttributeId attribute) const;
  // Each is one application to the bases, as an instant effect is.
  void Modify(const Modifier& modifier, ActorId source = {});
  void Subtract(std::span<const AttributeAmount> amounts, Amount factor = kAmountOfOne, ActorId source = {});
  Amount Ceiling(AttributeId attribute) const;
  // Who last lowered the attribute at this place among the type's, or last raised it, since ForgetSources.
  // What lowers one that is at its minimum does not count, so the killing blow keeps its credit.
  ActorId SourceOfChange(size_t place, bool lowered) const {
    return lowered ? sources_[place].lowered : sources_[place].raised;
  }
  void ForgetSources() { sources_ = {}; }
  // The timed effects that have been applied since the last call, outside any execution. Only a type with
  // movement links keeps them.
  std::vector<ActiveEffect> TakeApplications() { return std::exchange(applications_, {}); }
  // Of its type, its effects and its montage, or of the first two.
  TagSet GetTags() const { return GetOwnTags() | windows_.tags; }
  TagSet GetOwnTags() const;
  // They are no part of the state, since each side plays the montage for itself.
  const Windows& GetWindows() const { return windows_; }
  void SetWindows(const Windows& windows) { windows_ = windows; }

  // Returns false if the actor is immune, or has too many effects.
  bool Apply(EffectId effect, const EffectCause& cause);
  // Returns those that applied. It clamps only after an effect that changes a base, and at the end, so a cap
  // that one removes and the next restores takes nothing. Those of `lasting` end with the cause's run.
  std::vector<EffectId> ApplyAll(std::span<const EffectId> effects, const EffectCause& cause,
                                 std::span<const EffectId> lasting = {});
  // Gives it the type's starting values and effects. Returns the effects that applied.
  std::vector<EffectId> ApplyKit(ActorId self);

  void RemoveEffects(const std::function<bool(const ActiveEffect&)>& doomed);
  int StacksOf(EffectId effect) const;
  // Gives the current numbers to the effects that have no end, and to the bases that still have their
  // starting values.
  void Retune(Revision before);

  // A running cooldown outlives a lost grant.
  void SetGranted(AbilityId ability, bool granted);
  bool IsGranted(AbilityId ability) const;

  // The first tick after its own cooldown, and after the global one.
  TickNumber ReadyAt(AbilityId ability) const { return TickAtOrAfter(EndOfCooldown(ability)); }
  TickNumber AllReadyAt() const { return TickAtOrAfter(state_.all_ready); }
  void StartCooldowns(AbilityId ability, TickNumber tick, Revision by = {});

  // Null if the ability is not being held. Ending a hold removes the effects of its execution.
  const Hold* FindHold(AbilityId ability) const;
  void SetHold(const Hold& hold);
  void EndHold(AbilityId ability);

  // Slots count from 1. Emptying the equipped one unequips it, and so does equipping any that has no item.
  std::optional<ItemId> ItemIn(size_t slot) const;
  void SetItem(size_t slot, std::optional<ItemId> item);
  void Equip(size_t slot) { state_.equipped = ItemIn(slot) ? static_cast<uint8_t>(slot) : 0; }
  std::optional<AbilityId> EquippedAbility() const;

 private:
  struct Sources {
    ActorId lowered;
    ActorId raised;
  };

  const EffectDefinition& DefinitionOf(const ActiveEffect& active) const {
    return game_->Effect(active.effect, active.cause.revision);
  }
  ExactTime TimeOfNextEvent() const;
  ExactTime EndOfCooldown(AbilityId ability) const;
  void ForEachLasting(AttributeId attribute, Operation operation, const auto& visit) const;
  Amount LowestBase(AttributeId attribute) const;

  // These four clamp nothing. Tidy ends each application.
  bool ApplyUnclamped(EffectId id, const EffectCause& cause);
  void ModifyBases(std::span<const Modifier> modifiers, int stacks, const EffectCause& cause);
  void ApplyToBases(std::span<const Modifier> modifiers, int stacks, const EffectCause& cause);
  bool Stack(ActiveEffect fresh);
  void Tidy();
  void SetBase(size_t place, Amount base, ActorId source);

  const GameDefinition* game_;
  const ActorType* type_;
  AbilityState state_;
  Windows windows_;
  std::array<Sources, kMaxAttributesOfType> sources_;
  std::vector<ActiveEffect> applications_;
};

}  // namespace throng
