#include "common/abilities/definition_checks.h"

#include "common/base/text.h"

namespace throng {
namespace {

bool IsDuration(ExactTime time) { return time >= ExactTime::zero() && time <= kMaxDuration; }

bool IsValid(const TagDefinition& /*tag*/, const GameDefinition& /*game*/) { return true; }

bool IsValid(const AttributeDefinition& attribute, const GameDefinition& game) {
  const auto& cap = attribute.capped_by;
  return IsBetween(attribute.min, -kMaxAmount, attribute.max) && attribute.max <= kMaxAmount &&
         IsBetween(attribute.resolution, 1, kMaxAmount) &&
         (!attribute.level || (*attribute.level <= Level::kForeground &&
                               (attribute.max - attribute.min) / attribute.resolution < UINT32_MAX)) &&
         (!cap || (IndexOf(*cap) < game.attributes.size() && !game.attributes[IndexOf(*cap)].capped_by));
}

bool IsValid(const EffectDefinition& effect, const GameDefinition& game) {
  const auto is_sound = [&](const Modifier& modifier) {
    const Amount limit = modifier.operation == Operation::kMultiply ? kMaxFactor : kMaxAmount;
    return IndexOf(modifier.attribute) < game.attributes.size() &&
           modifier.operation <= Operation::kOverride && IsBetween(modifier.amount, -limit, limit);
  };
  return (effect.duration == EffectDefinition::kInfinite || IsDuration(effect.duration)) &&
         IsDuration(effect.period) && (!effect.IsPeriodic() || effect.period >= kMinPeriod) &&
         effect.modifiers.size() <= kMaxModifiers && std::ranges::all_of(effect.modifiers, is_sound) &&
         effect.stacking <= Stacking::kIndependent && IsBetween(effect.max_stacks, 1, kMaxStacks) &&
         AllIn(effect.tags, game.tags) && AllIn(effect.granted_tags, game.tags) &&
         AllIn(effect.immune_to, game.tags) && AllIn(effect.removes, game.tags) &&
         (effect.cue.empty() || IsName(effect.cue));
}

bool IsValid(const AbilityDefinition& ability, const GameDefinition& game) {
  const ValueType& parameters = ability.parameters;
  const TargetFilter& filter = ability.filter;
  return IsDuration(ability.cooldown) && AllIn(ability.required_tags, game.tags) &&
         AllIn(ability.blocking_tags, game.tags) && AllIn(ability.interrupted_by, game.tags) &&
         AreAmounts(ability.costs, game) && AreAmounts(ability.drain, game) &&
         (!ability.projectile ||
          (IndexOf(*ability.projectile) < game.types.size() && game.Type(*ability.projectile).projectile)) &&
         ability.targeting <= Targeting::kDirection && IsBetween(ability.max_targets, 1, kMaxTargets) &&
         IsBetween(ability.range, 0, kWorldExtent) && AllIn(filter.types, game.types) &&
         AllIn(filter.required_tags, game.tags) && AllIn(filter.blocking_tags, game.tags) &&
         parameters.kind == ValueKind::kStruct &&
         (parameters.members.empty() ? parameters.initial.empty() : IsValid(parameters)) &&
         MaxPackedBytes(parameters) <= kMaxParameterBytes && AllIn(ability.effects, game.effects) &&
         AllIn(ability.while_active, game.effects) && AllIn(ability.target_effects, game.effects) &&
         IsBetween(ability.sync_delay.count(), 0, kMaxSyncDelay.count()) &&
         ability.reach <= Level::kForeground;
}

bool IsValid(const ItemDefinition& item, const GameDefinition& game) {
  return AllIn(item.abilities, game.abilities);
}

Result<> CheckAll(const auto& definitions, size_t limit, const std::string& kind,
                  const GameDefinition& game) {
  return CheckEach(definitions, limit, kind, game, [](const auto& definition, const GameDefinition& whole) {
    return IsValid(definition, whole);
  });
}

}  // namespace

bool AreAmounts(const std::vector<AttributeAmount>& amounts, const GameDefinition& game) {
  return amounts.size() <= kMaxAttributesOfType &&
         std::ranges::all_of(amounts, [&](const AttributeAmount& entry) {
           return IndexOf(entry.attribute) < game.attributes.size() &&
                  IsBetween(entry.amount, -kMaxAmount, kMaxAmount);
         });
}

Result<> CheckAbilitySystem(GameDefinition& game) {
  for (const Result<>& checked : {CheckAll(game.tags, kMaxTags, "tags", game),
                                  CheckAll(game.attributes, kMaxAttributes, "attributes", game),
                                  CheckAll(game.effects, kMaxEffects, "effects", game),
                                  CheckAll(game.abilities, kMaxAbilities, "abilities", game),
                                  CheckAll(game.items, kMaxItems, "items", game)}) {
    if (!checked) return checked;
  }
  for (TagDefinition& tag : game.tags) {
    for (size_t i = 0; i < game.tags.size(); ++i)
      tag.lineage[i] = (tag.name + ".").starts_with(game.tags[i].name + ".");
  }
  return {};
}

bool IsValid(const AbilityKit& kit, const GameDefinition& game) {
  const auto is_in_range = [&](const AttributeAmount& start) {
    return IsBetween(start.amount, game.Attribute(start.attribute).min, game.Attribute(start.attribute).max);
  };
  return IsDuration(kit.global_cooldown) &&
         std::ranges::all_of(kit.abilities,
                             [&](AbilityId id) { return IndexOf(id) < game.abilities.size(); }) &&
         AreAmounts(kit.attributes, game) && std::ranges::all_of(kit.attributes, is_in_range) &&
         AllIn(kit.tags, game.tags) && AllIn(kit.effects, game.effects) && kit.slots <= kMaxInventorySlots &&
         kit.items.size() <= kit.slots && AllIn(kit.items, game.items);
}

}  // namespace throng
