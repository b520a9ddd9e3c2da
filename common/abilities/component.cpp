#include "common/abilities/component.h"

#include <algorithm>

namespace throng {
namespace {

// One call does no more than this, whatever the ticks of a state from the wire.
constexpr int kMaxEventsPerAdvance = 100'000;

Amount Operate(Amount value, const Modifier& modifier, int stacks, Amount scale) {
  if (modifier.operation == Operation::kAdd) return value + Times(modifier.amount, scale) * stacks;
  if (modifier.operation == Operation::kOverride) return modifier.amount;
  for (; stacks > 0; --stacks) value = Times(value, modifier.amount);
  return value;
}

bool IsTick(TickNumber tick) { return tick >= TickNumber{} && tick <= kNeverTick; }

}  // namespace

bool IsSound(const AbilityState& state, const GameDefinition& game, const ActorType& type) {
  const auto is_effect = [&](const ActiveEffect& active) {
    return IndexOf(active.effect) < game.effects.size() && active.stacks <= kMaxStacks &&
           active.cause.scale >= -kMaxFactor && active.cause.scale <= kMaxFactor && IsTick(active.ends) &&
           IsTick(active.next_period);
  };
  const auto is_ability = [&](AbilityId id) { return IndexOf(id) < game.abilities.size(); };
  return IsTick(state.tick) && IsTick(state.all_ready) && state.bases.size() == type.kit.attributes.size() &&
         std::ranges::all_of(state.bases,
                             [](Amount base) { return base >= -kMaxAmount && base <= kMaxAmount; }) &&
         state.effects.size() <= kMaxActiveEffects && std::ranges::all_of(state.effects, is_effect) &&
         std::ranges::is_sorted(state.granted) && std::ranges::all_of(state.granted, is_ability) &&
         std::ranges::all_of(state.cooldowns,
                             [&](const Cooldown& c) { return is_ability(c.ability) && IsTick(c.ready); }) &&
         state.items.size() == type.kit.slots && std::ranges::all_of(state.items, [&](const auto& item) {
           return !item || IndexOf(*item) < game.items.size();
         });
}

AbilityComponent::AbilityComponent(const GameDefinition& game, const ActorType& type, TickNumber now)
    : AbilityComponent(game, type, AbilityState{.tick = now}) {
  for (const AttributeAmount& start : type.kit.attributes) state_.bases.push_back(start.amount);
  state_.items.resize(type.kit.slots);
}

void AbilityComponent::Advance(TickNumber tick) {
  for (int events = 0; NextEvent() <= tick && events < kMaxEventsPerAdvance; ++events) {
    const TickNumber now = NextEvent();
    for (ActiveEffect& active : state_.effects) {
      if (active.next_period != now) continue;
      const EffectDefinition& effect = game_->Effect(active.effect);
      ModifyBases(effect, active.stacks, active.cause.scale);
      active.next_period = now + effect.period_ticks;
    }
    RemoveEffects([&](const ActiveEffect& active) { return active.ends == now; });
  }
  state_.tick = std::max(state_.tick, tick);
}

TickNumber AbilityComponent::NextEvent() const {
  TickNumber next = kNeverTick;
  for (const ActiveEffect& active : state_.effects) next = std::min({next, active.ends, active.next_period});
  return next;
}

std::optional<Amount> AbilityComponent::Base(AttributeId attribute) const {
  const std::optional<size_t> place = type_->kit.PlaceOf(attribute);
  return place ? std::optional(Clamp(attribute, state_.bases[*place])) : std::nullopt;
}

// All additions come first, then all multiplications, and the newest override beats both.
std::optional<Amount> AbilityComponent::Current(AttributeId attribute) const {
  const std::optional<Amount> base = Base(attribute);
  if (!base) return std::nullopt;
  Amount value = *base;
  for (const Operation operation : {Operation::kAdd, Operation::kMultiply, Operation::kOverride}) {
    for (const ActiveEffect& active : state_.effects) {
      const EffectDefinition& effect = game_->Effect(active.effect);
      for (const Modifier& modifier : effect.modifiers) {
        if (effect.period_ticks == 0 && modifier.attribute == attribute && modifier.operation == operation)
          value = Operate(value, modifier, active.stacks, active.cause.scale);
      }
    }
  }
  return Clamp(attribute, value);
}

Amount AbilityComponent::Clamp(AttributeId attribute, Amount amount) const {
  const AttributeDefinition& definition = game_->Attribute(attribute);
  if (definition.capped_by) amount = std::min(amount, Current(*definition.capped_by).value_or(amount));
  return std::clamp(amount, definition.min, definition.max);
}

void AbilityComponent::Modify(const Modifier& modifier) {
  ModifyBases({.modifiers = {modifier}}, 1, kAmountOfOne);
}

void AbilityComponent::ModifyBases(const EffectDefinition& effect, int stacks, Amount scale) {
  for (const Modifier& modifier : effect.modifiers) {
    if (const std::optional<size_t> place = type_->kit.PlaceOf(modifier.attribute)) {
      Amount& base = state_.bases[*place];
      base = Clamp(modifier.attribute, Operate(Clamp(modifier.attribute, base), modifier, stacks, scale));
    }
  }
  Tidy();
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
    if (active.cause.run != RunId{} && StacksOf(active.effect) < game_->Effect(active.effect).max_stacks)
      active.stacks = 1;
  }
  for (size_t i = 0; i < state_.bases.size(); ++i)
    state_.bases[i] = Clamp(type_->kit.attributes[i].attribute, state_.bases[i]);
}

TagSet AbilityComponent::GetOwnTags() const {
  TagSet tags = game_->Expand(type_->kit.tags);
  for (const ActiveEffect& active : state_.effects)
    tags |= game_->Expand(game_->Effect(active.effect).granted_tags);
  return tags;
}

bool AbilityComponent::Apply(EffectId effect, const EffectCause& cause) {
  const EffectDefinition& definition = game_->Effect(effect);
  const TagSet traits = game_->Expand(definition.tags);
  const auto gives_immunity = [&](const ActiveEffect& active) {
    return HasAny(traits, game_->Effect(active.effect).immune_to);
  };
  if ((traits & windows_.immune_to).any() || std::ranges::any_of(state_.effects, gives_immunity))
    return false;
  RemoveEffects([&](const ActiveEffect& active) {
    return HasAny(game_->Expand(game_->Effect(active.effect).tags), definition.removes);
  });
  if (definition.duration_ticks == EffectDefinition::kInstant) {
    ModifyBases(definition, 1, cause.scale);
    return true;
  }
  const bool applied = Stack(effect, cause);
  Tidy();
  return applied;
}

bool AbilityComponent::Stack(EffectId id, const EffectCause& cause) {
  const EffectDefinition& effect = game_->Effect(id);
  const ActiveEffect fresh{
      .effect = id,
      .cause = cause,
      .ends = effect.duration_ticks == EffectDefinition::kInfinite ? kNeverTick
                                                                   : state_.tick + effect.duration_ticks,
      .next_period = effect.period_ticks == 0 ? kNeverTick : state_.tick + effect.period_ticks};
  const auto is_same = [&](const ActiveEffect& active) {
    return active.effect == id && active.cause.run == cause.run &&
           (!effect.stacks_by_source || active.cause.source == cause.source);
  };
  const auto oldest = std::ranges::find_if(state_.effects, is_same);
  if (oldest != state_.effects.end() && effect.stacking != Stacking::kIndependent) {
    oldest->stacks = static_cast<uint8_t>(std::min<int>(oldest->stacks + 1, effect.max_stacks));
    oldest->cause = {cause.source, cause.run,
                     DivideRounded(oldest->cause.scale * (oldest->stacks - 1) + cause.scale, oldest->stacks)};
    if (effect.stacking == Stacking::kRefresh) oldest->ends = fresh.ends;
    std::rotate(oldest, std::next(oldest), state_.effects.end());
    return true;
  }
  if (std::ranges::count_if(state_.effects, is_same) >= effect.max_stacks) state_.effects.erase(oldest);
  if (state_.effects.size() == kMaxActiveEffects) return false;
  state_.effects.push_back(fresh);
  return true;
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

TickNumber AbilityComponent::ReadyAt(AbilityId ability) const {
  const auto cooldown = std::ranges::find(state_.cooldowns, ability, &Cooldown::ability);
  return cooldown == state_.cooldowns.end() ? TickNumber{} : cooldown->ready;
}

// A cooldown of nothing must not block a request that names a slightly earlier tick.
void AbilityComponent::StartCooldowns(AbilityId ability, TickNumber tick) {
  if (const int32_t ticks = game_->Ability(ability).cooldown_ticks; ticks > 0) {
    std::erase_if(state_.cooldowns, [&](const Cooldown& cooldown) { return cooldown.ability == ability; });
    state_.cooldowns.push_back({ability, tick + ticks});
  }
  if (type_->kit.global_cooldown_ticks > 0) state_.all_ready = tick + type_->kit.global_cooldown_ticks;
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
