#include "common/movement/movement_effects.h"

#include <algorithm>

#include "common/abilities/modifiers.h"
#include "common/game/game_definition.h"

namespace throng {
namespace {

static_assert(kAmountOfOne == kUnitsPerMetre, "an attribute in metres is a length in units");

// As in an ability component, an execution's effect has a stack only while there is room for one.
int StacksOf(const GameDefinition& game, std::span<const MovementEffect> list, const MovementEffect& entry) {
  if (!entry.IsOfRun()) return entry.stacks;
  int others = 0;
  for (const MovementEffect& other : list) {
    if (other.effect == entry.effect && (!other.IsOfRun() || &other < &entry))
      others += other.IsOfRun() ? 1 : other.stacks;
  }
  return others < game.Effect(entry.effect, entry.revision).max_stacks ? 1 : 0;
}

Amount ValueOf(const GameDefinition& game, AttributeId attribute, LinkedAttribute linked,
               std::span<const MovementEffect> list) {
  Amount value = linked.base;
  for (const Operation operation : kOperationOrder) {
    for (const MovementEffect& entry : list) {
      const EffectDefinition& effect = game.Effect(entry.effect, entry.revision);
      for (const Modifier& modifier : effect.modifiers) {
        if (modifier.attribute == attribute && modifier.operation == operation && !effect.IsPeriodic())
          value = Operate(value, modifier, StacksOf(game, list, entry), entry.scale);
      }
    }
  }
  return std::max(std::min(value, linked.ceiling), game.Attribute(attribute).min);
}

}  // namespace

std::shared_ptr<const MovementEffects> Evaluate(const GameDefinition& game, const ActorType& type,
                                                MovementEffects effects) {
  const MovementLinks& links = type.movement_links;
  MovementTuning& tuning = effects.tuning = type.movement.value_or(MovementTuning{});
  for (size_t i = 0; i < kLinkableTunings.size(); ++i) {
    const auto [member, min, max] = kLinkableTunings[i];
    if (const std::optional<AttributeId> attribute = links.attributes[i])
      tuning.*member = static_cast<int32_t>(
          std::clamp<Amount>(ValueOf(game, *attribute, effects.attributes[i], effects.list), min, max));
  }
  tuning.height = std::max(tuning.height, tuning.step_height + 1);

  TagSet tags = game.Expand(type.kit.tags);
  for (const MovementEffect& entry : effects.list)
    tags |= game.Expand(game.Effect(entry.effect).granted_tags);
  effects.forbids_moving = HasAny(tags, links.no_move_tags);
  effects.forbids_turning = HasAny(tags, links.no_turn_tags);
  return std::make_shared<const MovementEffects>(std::move(effects));
}

LinkedAttributes Retuned(const ActorType& before, const ActorType& after, LinkedAttributes attributes) {
  for (size_t place = 0; place < before.kit.attributes.size(); ++place) {
    const auto [attribute, start] = before.kit.attributes[place];
    for (size_t i = 0; i < attributes.size(); ++i) {
      if (before.movement_links.attributes[i] == attribute && attributes[i].base == start)
        attributes[i].base = after.kit.attributes[place].amount;
    }
  }
  return attributes;
}

bool IsValid(const MovementEffects& effects, const GameDefinition& game) {
  const auto is_amount = [](LinkedAttribute linked) {
    return IsBetween(linked.base, -kMaxAmount, kMaxAmount) &&
           IsBetween(linked.ceiling, -kMaxAmount, kMaxAmount);
  };
  const auto is_effect = [&](const MovementEffect& entry) {
    return IndexOf(entry.effect) < game.effects.size() && entry.stacks <= kMaxStacks &&
           entry.until <= MovementEffect::Until::kRoomToGrow &&
           IsBetween(entry.scale, -kMaxFactor, kMaxFactor);
  };
  return std::ranges::all_of(effects.attributes, is_amount) && effects.list.size() <= kMaxMovementEffects &&
         std::ranges::all_of(effects.list, is_effect);
}

bool AffectsMovement(const GameDefinition& game, const ActorType& type, EffectId effect) {
  const MovementLinks& links = type.movement_links;
  const EffectDefinition& definition = game.Effect(effect);
  const auto is_linked = [&](const Modifier& modifier) {
    return std::ranges::count(links.attributes, std::optional(modifier.attribute)) > 0;
  };
  const TagSet tags = game.Expand(definition.granted_tags);
  return (!definition.IsPeriodic() && std::ranges::any_of(definition.modifiers, is_linked)) ||
         HasAny(tags, links.no_move_tags) || HasAny(tags, links.no_turn_tags);
}

}  // namespace throng
