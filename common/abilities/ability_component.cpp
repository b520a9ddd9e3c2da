#include "common/abilities/ability_component.h"

#include <algorithm>

#include "common/abilities/modifiers.h"

namespace throng {
namespace {

// One call does no more than this, whatever the ticks of a state from the wire.
constexpr int kMaxEventsPerAdvance = 100'000;

bool IsTick(TickNumber tick) { return tick >= TickNumber{} && tick <= kNeverTick; }
bool IsMoment(ExactTime time) { return time >= ExactTime::zero() && time <= kNeverTime; }

}  // namespace

bool IsValid(const AbilityState& state, const GameDefinition& game, const ActorType& type) {
  const auto is_effect = [&](const ActiveEffect& active) {
    return IndexOf(active.effect) < game.effects.size() && active.stacks <= kMaxStacks &&
           active.cause.scale >= -kMaxFactor && active.cause.scale <= kMaxFactor && IsMoment(active.ends) &&
           IsMoment(active.next_period);
  };
  const auto is_ability = [&](AbilityId id) { return IndexOf(id) < game.abilities.size(); };
  return IsTick(state.tick) && IsMoment(state.all_ready) &&
         state.bases.size() == type.kit.attributes.size() &&
         std::ranges::all_of(state.bases,
                             [](Amount base) { return base >= -kMaxAmount && base <= kMaxAmount; }) &&
         state.effects.size() <= kMaxActiveEffects && std::ranges::all_of(state.effects, is_effect) &&
         std::ranges::is_sorted(state.granted) && std::ranges::all_of(state.granted, is_ability) &&
         std::ranges::all_of(state.cooldowns,
                             [&](const Cooldown& c) { return is_ability(c.ability) && IsMoment(c.ready); }) &&
         state.holds.size() <= game.abilities.size() && state.items.size() == type.kit.slots &&
         std::ranges::all_of(state.items,
                             [&](const auto& item) { return !item || IndexOf(*item) < game.items.size(); });
}

AbilityComponent::AbilityComponent(const GameDefinition& game, const ActorType& type, TickNumber now)
    : AbilityComponent(game, type, AbilityState{.tick = now}) {
  for (const AttributeAmount& start : type.kit.attributes) state_.bases.push_back(start.amount);
  state_.items.resize(type.kit.slots);
  Tidy();
}

void AbilityComponent::Advance(TickNumber tick) {
  for (int events = 0; events < kMaxEventsPerAdvance; ++events) {
    const ExactTime now = TimeOfNextEvent();
    if (now > TimeOf(tick)) break;
    for (ActiveEffect& active : state_.effects) {
      if (active.next_period != now) continue;
      const EffectDefinition& effect = DefinitionOf(active);
      ApplyToBases(effect.modifiers, active.stacks, active.cause);
      Tidy();
      active.next_period += effect.period;
    }
    RemoveEffects([&](const ActiveEffect& active) { return active.ends == now; });
  }
  state_.tick = std::max(state_.tick, tick);
}

ExactTime AbilityComponent::TimeOfNextEvent() const {
  ExactTime next = kNeverTime;
  for (const ActiveEffect& active : state_.effects) next = std::min({next, active.ends, active.next_period});
  return next;
}

std::optional<Amount> AbilityComponent::Base(AttributeId attribute) const {
  const std::optional<size_t> place = type_->kit.PlaceOf(attribute);
  return place ? std::optional(state_.bases[*place]) : std::nullopt;
}

// The modifiers of the attribute's current value, each with its effect, oldest first.
void AbilityComponent::ForEachLasting(AttributeId attribute, Operation operation, const auto& visit) const {
  for (const ActiveEffect& active : state_.effects) {
    const EffectDefinition& effect = DefinitionOf(active);
    if (effect.IsPeriodic()) continue;
    for (const Modifier& modifier : effect.modifiers) {
      if (modifier.attribute == attribute && modifier.operation == operation) visit(modifier, active);
    }
  }
}

std::optional<Amount> AbilityComponent::Current(AttributeId attribute) const {
  const std::optional<Amount> base = Base(attribute);
  if (!base) return std::nullopt;
  Amount value = *base;
  for (const Operation operation : kOperationOrder) {
    ForEachLasting(attribute, operation, [&](const Modifier& modifier, const ActiveEffect& active) {
      value = Operate(value, modifier, active.stacks, active.cause.scale);
    });
  }
  return std::clamp(value, game_->Attribute(attribute).min, Ceiling(attribute));
}

Amount AbilityComponent::Ceiling(AttributeId attribute) const {
  const AttributeDefinition& definition = game_->Attribute(attribute);
  const std::optional<Amount> cap = definition.capped_by ? Current(*definition.capped_by) : std::nullopt;
  return std::clamp(cap.value_or(definition.max), definition.min, definition.max);
}

// Where the bonuses bring the current value up to the minimum and no further. Penalties do not count, or
// one that came and went would lift a base that is down there.
Amount AbilityComponent::LowestBase(AttributeId attribute) const {
  Amount lowest = game_->Attribute(attribute).min;
  ForEachLasting(attribute, Operation::kMultiply, [&](const Modifier& modifier, const ActiveEffect& active) {
    for (int stack = 0; stack < active.stacks && lowest > 0 && modifier.amount > kAmountOfOne; ++stack)
      lowest = lowest * kAmountOfOne / modifier.amount;
  });
  ForEachLasting(attribute, Operation::kAdd, [&](const Modifier& modifier, const ActiveEffect& active) {
    lowest -= std::max<Amount>(Operate(0, modifier, active.stacks, active.cause.scale), 0);
  });
  return std::max(lowest, -kMaxAmount);
}

void AbilityComponent::Modify(const Modifier& modifier, ActorId source) {
  ModifyBases({&modifier, 1}, 1, {source});
  Tidy();
}

void AbilityComponent::Subtract(std::span<const AttributeAmount> amounts, Amount factor, ActorId source) {
  for (const auto& [attribute, amount] : amounts) {
    if (const std::optional<size_t> place = type_->kit.PlaceOf(attribute))
      SetBase(*place, state_.bases[*place] - Times(amount, factor), source);
  }
  Tidy();
}

void AbilityComponent::SetBase(size_t place, Amount base, ActorId source) {
  const AttributeId attribute = type_->kit.attributes[place].attribute;
  if (base > state_.bases[place]) sources_[place].raised = source;
  if (base < state_.bases[place] && Current(attribute) > game_->Attribute(attribute).min)
    sources_[place].lowered = source;
  state_.bases[place] = base;
}

// What damage has taken of a bonus is not multiplied, since halving it would heal.
void AbilityComponent::ModifyBases(std::span<const Modifier> modifiers, int stacks,
                                   const EffectCause& cause) {
  for (size_t place = 0; place < state_.bases.size(); ++place) {
    const AttributeId attribute = type_->kit.attributes[place].attribute;
    Amount value = std::max(state_.bases[place], game_->Attribute(attribute).min);
    Amount taken = value - state_.bases[place];
    for (const Modifier& modifier : modifiers) {
      if (modifier.attribute != attribute) continue;
      value = Operate(value, modifier, stacks, cause.scale);
      if (modifier.operation == Operation::kOverride) taken = 0;
    }
    SetBase(place, value - taken, cause.source);
  }
}

// An effect that sets an attribute to its minimum means all of it, as a killing blow does.
void AbilityComponent::ApplyToBases(std::span<const Modifier> modifiers, int stacks,
                                    const EffectCause& cause) {
  ModifyBases(modifiers, stacks, cause);
  for (const Modifier& modifier : modifiers) {
    const bool sets = modifier.operation == Operation::kOverride ||
                      (modifier.operation == Operation::kMultiply && modifier.amount == 0);
    const std::optional<size_t> place = sets ? type_->kit.PlaceOf(modifier.attribute) : std::nullopt;
    if (place && state_.bases[*place] <= game_->Attribute(modifier.attribute).min)
      SetBase(*place, LowestBase(modifier.attribute), cause.source);
  }
}

void AbilityComponent::RemoveEffects(const std::function<bool(const ActiveEffect&)>& doomed) {
  if (std::erase_if(state_.effects, doomed) > 0) Tidy();
}

// Each execution holds its own instance of an effect, which has a stack only while there is room for one. And
// what a falling cap takes from a base does not come back when the cap rises.
void AbilityComponent::Tidy() {
  for (ActiveEffect& active : state_.effects) {
    if (active.cause.run != RunId{}) active.stacks = 0;
  }
  for (ActiveEffect& active : state_.effects) {
    if (active.cause.run != RunId{} && StacksOf(active.effect) < DefinitionOf(active).max_stacks)
      active.stacks = 1;
  }
  // A cap has no cap itself, so two passes clamp each before what it caps.
  for (const bool capped : {false, true}) {
    for (size_t place = 0; place < state_.bases.size(); ++place) {
      const AttributeId attribute = type_->kit.attributes[place].attribute;
      const AttributeDefinition& definition = game_->Attribute(attribute);
      if (definition.capped_by.has_value() != capped) continue;
      Amount& base = state_.bases[place];
      base =
          base < definition.min ? std::max(base, LowestBase(attribute)) : std::min(base, Ceiling(attribute));
    }
  }
}

TagSet AbilityComponent::GetOwnTags() const {
  TagSet tags = game_->Expand(type_->kit.tags);
  for (const ActiveEffect& active : state_.effects) tags |= game_->Expand(DefinitionOf(active).granted_tags);
  return tags;
}

bool AbilityComponent::Apply(EffectId effect, const EffectCause& cause) {
  const bool applied = ApplyUnclamped(effect, cause);
  Tidy();
  return applied;
}

std::vector<EffectId> AbilityComponent::ApplyAll(std::span<const EffectId> effects, const EffectCause& cause,
                                                 std::span<const EffectId> lasting) {
  std::vector<EffectId> applied;
  const auto apply = [&](EffectId id, const EffectCause& own_cause) {
    if (ApplyUnclamped(id, own_cause)) applied.push_back(id);
    if (const EffectDefinition& effect = game_->Effect(id); effect.IsInstant() && !effect.modifiers.empty())
      Tidy();
  };
  for (const EffectId effect : effects) apply(effect, {.source = cause.source, .revision = cause.revision});
  for (const EffectId effect : lasting) apply(effect, cause);
  Tidy();
  return applied;
}

// A starting value may rely on any of the lasting effects for its cap, so only an instant one clamps early.
std::vector<EffectId> AbilityComponent::ApplyKit(ActorId self) {
  std::ranges::transform(game_->Tuned(*type_).kit.attributes, state_.bases.begin(), &AttributeAmount::amount);
  std::vector<EffectId> applied;
  for (const EffectId effect : type_->kit.effects) {
    const bool instant = game_->Effect(effect).IsInstant();
    if (instant) Tidy();
    if (instant ? Apply(effect, {self}) : ApplyUnclamped(effect, {self})) applied.push_back(effect);
  }
  Tidy();
  return applied;
}

bool AbilityComponent::ApplyUnclamped(EffectId id, const EffectCause& cause) {
  const EffectDefinition& effect = game_->Effect(id, cause.revision);
  const TagSet traits = game_->Expand(effect.tags);
  const auto gives_immunity = [&](const ActiveEffect& active) {
    return HasAny(traits, DefinitionOf(active).immune_to);
  };
  if ((traits & windows_.immune_to).any() || std::ranges::any_of(state_.effects, gives_immunity))
    return false;

  const ExactTime now = TimeOf(state_.tick);
  ActiveEffect fresh{
      .effect = id,
      .cause = cause,
      .ends = effect.duration == EffectDefinition::kInfinite ? kNeverTime : now + effect.duration,
      .next_period = effect.IsPeriodic() ? now + effect.period : kNeverTime};
  fresh.cause.revision = cause.revision.value_or(game_->tunings.current);
  // One that removes itself keeps its beat too.
  const auto earlier = std::ranges::find(state_.effects, id, &ActiveEffect::effect);
  if (earlier != state_.effects.end() && HasAny(traits, effect.removes))
    fresh.next_period = earlier->next_period;
  std::erase_if(state_.effects, [&](const ActiveEffect& active) {
    return HasAny(game_->Expand(DefinitionOf(active).tags), effect.removes);
  });
  if (effect.IsInstant()) {
    ApplyToBases(effect.modifiers, 1, cause);
    return true;
  }
  for (const Modifier& modifier : effect.modifiers) {
    if (const std::optional<size_t> place = type_->kit.PlaceOf(modifier.attribute);
        place && !effect.IsPeriodic())
      sources_[*place] = {cause.source, cause.source};
  }
  if (!Stack(fresh)) return false;
  if (fresh.ends != kNeverTime && cause.run == RunId{} && !type_->movement_links.IsEmpty())
    applications_.push_back(fresh);
  return true;
}

bool AbilityComponent::Stack(ActiveEffect fresh) {
  const EffectDefinition& effect = DefinitionOf(fresh);
  const EffectCause& cause = fresh.cause;
  const auto is_same = [&](const ActiveEffect& active) {
    return active.effect == fresh.effect && active.cause.run == cause.run &&
           (!effect.stacks_by_source || active.cause.source == cause.source);
  };
  const auto oldest = std::ranges::find_if(state_.effects, is_same);
  if (oldest != state_.effects.end() && effect.stacking != Stacking::kIndependent) {
    oldest->stacks = static_cast<uint8_t>(std::min<int>(oldest->stacks + 1, effect.max_stacks));
    oldest->cause = {cause.source, cause.run,
                     DivideRounded(oldest->cause.scale * (oldest->stacks - 1) + cause.scale, oldest->stacks),
                     cause.revision};
    if (effect.stacking == Stacking::kRefresh) oldest->ends = fresh.ends;
    std::rotate(oldest, std::next(oldest), state_.effects.end());
    return true;
  }
  // A stack that is shorter than its period would never act on a beat of its own.
  if (oldest != state_.effects.end() && fresh.next_period > fresh.ends)
    fresh.next_period = oldest->next_period;
  if (std::ranges::count_if(state_.effects, is_same) >= effect.max_stacks) {
    fresh.next_period = oldest->next_period;
    state_.effects.erase(oldest);
  }
  if (state_.effects.size() == kMaxActiveEffects) return false;
  state_.effects.push_back(fresh);
  return true;
}

void AbilityComponent::Retune(Revision before) {
  const ExactTime now = TimeOf(state_.tick);
  for (auto active = state_.effects.begin(); active != state_.effects.end(); ++active) {
    if (!active->TakesTunings()) continue;
    active->cause.revision = game_->tunings.current;
    const EffectDefinition& effect = DefinitionOf(*active);
    if (effect.IsPeriodic()) active->next_period = std::min(active->next_period, now + effect.period);
    active->stacks = static_cast<uint8_t>(std::min<int>(active->stacks, effect.max_stacks));
    const auto is_same = [&](const ActiveEffect& other) {
      return other.effect == active->effect && other.TakesTunings() &&
             (!effect.stacks_by_source || other.cause.source == active->cause.source);
    };
    if (std::count_if(active, state_.effects.end(), is_same) > effect.max_stacks) active->ends = now;
  }
  RemoveEffects([&](const ActiveEffect& active) { return active.ends == now; });
  for (size_t place = 0; place < state_.bases.size(); ++place) {
    if (state_.bases[place] == game_->Tuned(*type_, before).kit.attributes[place].amount)
      SetBase(place, game_->Tuned(*type_).kit.attributes[place].amount, {});
  }
  Tidy();
}

int AbilityComponent::StacksOf(EffectId effect) const {
  int stacks = 0;
  for (const ActiveEffect& active : state_.effects) stacks += active.effect == effect ? active.stacks : 0;
  return stacks;
}

void AbilityComponent::SetGranted(AbilityId ability, bool granted) {
  std::erase(state_.granted, ability);
  if (granted) state_.granted.insert(std::ranges::lower_bound(state_.granted, ability), ability);
}

bool AbilityComponent::IsGranted(AbilityId ability) const {
  const std::optional<ItemId> item = ItemIn(state_.equipped);
  return std::ranges::binary_search(state_.granted, ability) ||
         (item && std::ranges::count(game_->Item(*item).abilities, ability) > 0);
}

ExactTime AbilityComponent::EndOfCooldown(AbilityId ability) const {
  const auto cooldown = std::ranges::find(state_.cooldowns, ability, &Cooldown::ability);
  return cooldown == state_.cooldowns.end() ? ExactTime::zero() : cooldown->ready;
}

// A tick stands for all the time since the one before, and a use counts from the first moment of it at which
// the ability was ready. So the remainder carries over, and a caller that keeps to the rate is never refused.
// A cooldown of nothing must not block a request that names a slightly earlier tick.
void AbilityComponent::StartCooldowns(AbilityId ability, TickNumber tick, Revision by) {
  const ExactTime start =
      std::max({TimeOf(tick - 1) + ExactTime{1}, EndOfCooldown(ability), state_.all_ready});
  if (const ExactTime length = game_->Ability(ability, by).cooldown; length > ExactTime::zero()) {
    std::erase_if(state_.cooldowns, [&](const Cooldown& cooldown) { return cooldown.ability == ability; });
    state_.cooldowns.push_back({ability, start + length});
  }
  if (const ExactTime length = game_->Tuned(*type_, by).kit.global_cooldown; length > ExactTime::zero())
    state_.all_ready = start + length;
}

const Hold* AbilityComponent::FindHold(AbilityId ability) const {
  const auto hold = std::ranges::find(state_.holds, ability, &Hold::ability);
  return hold != state_.holds.end() ? &*hold : nullptr;
}

void AbilityComponent::SetHold(const Hold& hold) {
  std::erase_if(state_.holds, [&](const Hold& earlier) { return earlier.ability == hold.ability; });
  state_.holds.push_back(hold);
}

void AbilityComponent::EndHold(AbilityId ability) {
  const auto hold = std::ranges::find(state_.holds, ability, &Hold::ability);
  if (hold == state_.holds.end()) return;
  const RunId run = hold->run;
  state_.holds.erase(hold);
  RemoveEffects([&](const ActiveEffect& active) { return active.cause.run == run; });
}

std::optional<ItemId> AbilityComponent::ItemIn(size_t slot) const {
  return slot >= 1 && slot <= state_.items.size() ? state_.items[slot - 1] : std::nullopt;
}

void AbilityComponent::SetItem(size_t slot, std::optional<ItemId> item) {
  state_.items[slot - 1] = item;
  Equip(state_.equipped);
}

std::optional<AbilityId> AbilityComponent::EquippedAbility() const {
  const std::optional<ItemId> item = ItemIn(state_.equipped);
  if (!item || game_->Item(*item).abilities.empty()) return std::nullopt;
  return game_->Item(*item).abilities.front();
}

}  // namespace throng
