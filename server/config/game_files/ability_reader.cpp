#include "server/config/game_files/ability_reader.h"

#include <algorithm>
#include <cmath>

#include "common/base/text.h"
#include "server/config/game_files/montage_reader.h"
#include "server/config/game_files/value_reader.h"

namespace throng {
namespace {

constexpr double kLargestAmount = FromAmount(kMaxAmount);
constexpr double kDefaultAttributeMax = 1'000'000;

ExactTime ReadTime(TableReader& table, std::string_view key, ExactTime shortest = ExactTime{1}) {
  const double seconds = table.Number(key, 0, ToSeconds(kMaxDuration)).value_or(0);
  return seconds > 0 ? std::max(ToExactTime(seconds), shortest) : ExactTime::zero();
}

Amount ReadAmount(TableReader& table, std::string_view key, double usual, double min = -kLargestAmount,
                  double max = kLargestAmount) {
  return ToAmount(table.Number(key, min, max).value_or(usual));
}

void ReadParameters(TableReader& table, ValueType& parameters) {
  parameters.name = "Parameters";
  for (TableReader& field : table.NamedTables("Parameters")) {
    if (std::optional<ValueType> type = ReadValueType(field, field.Key(), 1))
      parameters.members.push_back(std::move(*type));
  }
  parameters.initial = ZeroOf(parameters);
  if (parameters.members.size() > kMaxFields || MaxPackedBytes(parameters) > kMaxParameterBytes) {
    table.Report("an ability has at most " + std::to_string(kMaxFields) + " Parameters, which take at most " +
                 std::to_string(kMaxParameterBytes) + " bytes");
  }
}

PredictedParts ReadPredicted(TableReader& table) {
  if (table.Find("Predicted") == nullptr) return {};
  const std::vector<size_t> parts =
      table.Choices("Predicted", std::vector<std::string>{"Cooldown", "Cost", "Effects", "Execution"});
  const auto has = [&](size_t part) { return std::ranges::count(parts, part) > 0; };
  return {has(0), has(1), has(2), has(3)};
}

}  // namespace

void AbilityReader::ReadAttributes(std::span<TableReader> tables) {
  for (TableReader& table : tables) {
    AttributeDefinition& attribute = game_.attributes.emplace_back(
        AttributeDefinition{.name = table.Key(),
                            .min = ReadAmount(table, "Min", 0),
                            .max = ReadAmount(table, "Max", kDefaultAttributeMax)});
    if (const std::optional<size_t> cap = table.Choice("CappedBy", names_.attributes))
      attribute.capped_by = static_cast<AttributeId>(*cap);
    const size_t level =
        table.Enum("Level", {"Background", "Midground", "Foreground", "Owner"}, IndexOf(Level::kForeground));
    if (level <= IndexOf(Level::kForeground)) attribute.level = static_cast<Level>(level);
    const bool far = level < IndexOf(Level::kForeground);
    attribute.resolution = ReadAmount(table, "Step", far ? 1 : 0.01, FromAmount(1));
    if (attribute.min > attribute.max) table.Report("Min is greater than Max");
    attribute.max = std::max(attribute.min, attribute.max);
    if (far && table.Find("Max") == nullptr)
      table.Report(
          "an attribute outside the foreground needs a Max, because far levels send only the bits of its "
          "range");
    if (attribute.level && (attribute.max - attribute.min) / attribute.resolution >= UINT32_MAX)
      table.Report("the range from Min to Max has more than 2^32 steps");
    defaults_.push_back(ReadAmount(table, "Default",
                                   FromAmount(std::clamp<Amount>(0, attribute.min, attribute.max)),
                                   FromAmount(attribute.min), FromAmount(attribute.max)));
    table.RejectOthers();
  }
  for (size_t i = 0; i < tables.size(); ++i) {
    const std::optional<AttributeId> cap = game_.attributes[i].capped_by;
    if (cap && game_.Attribute(*cap).capped_by)
      tables[i].Report("CappedBy names an attribute that has a cap itself");
  }
}

Modifier AbilityReader::ReadModifier(TableReader& table) const {
  table.Require("Attribute");
  Modifier modifier{static_cast<AttributeId>(table.Choice("Attribute", names_.attributes).value_or(0))};
  int operations = 0;
  for (const auto& [key, operation] : {std::pair("Add", Operation::kAdd),
                                       {"Multiply", Operation::kMultiply},
                                       {"Override", Operation::kOverride}}) {
    if (table.Find(key) == nullptr) continue;
    const double limit = FromAmount(operation == Operation::kMultiply ? kMaxFactor : kMaxAmount);
    modifier = {modifier.attribute, operation, ReadAmount(table, key, 0, -limit, limit)};
    ++operations;
  }
  if (operations != 1) table.Report("a modifier has one of Add, Multiply and Override");
  table.RejectOthers();
  return modifier;
}

void AbilityReader::ReadEffect(TableReader& table) {
  const Node* duration = table.Find("Duration");
  const auto* word = duration != nullptr ? std::get_if<std::string>(&duration->value) : nullptr;
  if (word != nullptr && Fold(*word) != "infinite")
    table.Report(*duration, "must be seconds or \"Infinite\", not " + duration->Describe());
  EffectDefinition effect{
      .name = table.Key(),
      .duration = word != nullptr ? EffectDefinition::kInfinite : ReadTime(table, "Duration"),
      .period = ReadTime(table, "Period", kMinPeriod),
      .stacking = table.Enum("Stacking", {"Refresh", "KeepTime", "Independent"}, Stacking::kRefresh),
      .max_stacks = static_cast<uint8_t>(table.Integer("MaxStacks", 1, kMaxStacks).value_or(1)),
      .stacks_by_source = table.Bool("StacksBySource").value_or(false),
      .tags = tags_.Read(table, "Tags", TagRegistry::Use::kGives),
      .granted_tags = tags_.Read(table, "GrantedTags", TagRegistry::Use::kGives),
      .immune_to = tags_.Read(table, "ImmuneTo", TagRegistry::Use::kAsks),
      .removes = tags_.Read(table, "Removes", TagRegistry::Use::kAsks),
      .cue = table.Name("Cue").value_or("")};
  for (TableReader& modifier : table.ListedTables("Modifiers"))
    effect.modifiers.push_back(ReadModifier(modifier));
  if (effect.modifiers.size() > kMaxModifiers)
    table.Report("an effect has at most " + std::to_string(kMaxModifiers) + " Modifiers");
  for (const char* key : {"Period", "Stacking", "MaxStacks", "StacksBySource", "GrantedTags", "ImmuneTo"}) {
    if (effect.IsInstant() && table.Find(key) != nullptr)
      table.Report(*table.Find(key), "needs a Duration, since an instant effect does not last");
  }
  table.RejectOthers();
  game_.effects.push_back(std::move(effect));
}

void AbilityReader::ReadItem(TableReader& table) {
  game_.items.push_back({table.Key(), ReadIds<AbilityId>(table, "Abilities", names_.abilities)});
  table.RejectOthers();
}

// A table of numbers by attribute or, for a type's starting values, a list of attributes with their defaults.
std::vector<AttributeAmount> AbilityReader::ReadAmounts(TableReader& table, std::string_view key,
                                                        bool as_start) const {
  std::vector<AttributeAmount> amounts;
  const Node* written = table.Find(key);
  if (as_start && written != nullptr && written->kind == Node::Kind::kArray) {
    for (const AttributeId id : ReadIds<AttributeId>(table, key, names_.attributes))
      amounts.push_back({id, defaults_[IndexOf(id)]});
  } else if (std::optional<TableReader> numbers = table.Table(key)) {
    for (size_t i = 0; i < game_.attributes.size(); ++i) {
      const AttributeDefinition& attribute = game_.attributes[i];
      if (numbers->Find(attribute.name) == nullptr) continue;
      amounts.push_back({static_cast<AttributeId>(i),
                         ReadAmount(*numbers, attribute.name, 0, as_start ? FromAmount(attribute.min) : 0,
                                    as_start ? FromAmount(attribute.max) : kLargestAmount)});
    }
    numbers->RejectOthers("the game has no such attribute");
  }
  if (amounts.size() > kMaxAttributesOfType)
    table.Report(*written, "has at most " + std::to_string(kMaxAttributesOfType) + " attributes");
  return amounts;
}

void AbilityReader::ReadTargeting(TableReader& table, AbilityDefinition& ability) {
  ability.targeting =
      table.Enum("Targeting", {"None", "Self", "Actor", "Point", "Direction"}, Targeting::kNone);
  ability.max_targets = static_cast<uint8_t>(table.Integer("MaxTargets", 1, kMaxTargets).value_or(1));
  ability.range = FromMetres(table.Number("Range", 0.01, kWorldExtentMetres).value_or(0));
  ability.needs_line_of_sight = table.Bool("LineOfSight").value_or(false);
  ability.target_effects = ReadIds<EffectId>(table, "TargetEffects", names_.effects);
  if (std::optional<TableReader> filter = table.Table("TargetFilter")) {
    const std::vector<size_t> declared = filter->Choices("Types", names_.types);
    for (size_t i = 0; i < game_.types.size(); ++i) {
      if (std::ranges::any_of(declared,
                              [&](size_t name) { return names_.types[name] == game_.types[i].name; }))
        ability.filter.types.push_back(static_cast<TypeId>(i));
    }
    ability.filter.required_tags = tags_.Read(*filter, "RequiredTags", TagRegistry::Use::kAsks);
    ability.filter.blocking_tags = tags_.Read(*filter, "BlockingTags", TagRegistry::Use::kAsks);
    ability.filter.allows_self = filter->Bool("Self").value_or(false);
    filter->RejectOthers();
  }
  const auto needs = [&](const char* key, bool met, const std::string& targeting) {
    if (!met && table.Find(key) != nullptr)
      table.Report(*table.Find(key), "needs the Targeting " + targeting);
  };
  const bool at_actors = ability.targeting == Targeting::kActor;
  needs("TargetFilter", at_actors, "Actor");
  needs("TargetEffects", at_actors || ability.targeting == Targeting::kSelf, "Actor or Self");
  needs("Range", at_actors || ability.targeting == Targeting::kPoint, "Actor or Point");
  needs("LineOfSight", at_actors || ability.targeting == Targeting::kPoint, "Actor or Point");
  needs("MaxTargets", ability.targeting >= Targeting::kActor, "Actor, Point or Direction");
}

void AbilityReader::ReadAbility(TableReader& table) {
  AbilityDefinition ability{
      .name = table.Key(),
      .cooldown = ReadTime(table, "Cooldown"),
      .interrupted_by = tags_.Read(table, "InterruptedBy", TagRegistry::Use::kAsks),
      .costs = ReadAmounts(table, "Cost", false),
      .effects = ReadIds<EffectId>(table, "Effects", names_.effects),
      .while_active = ReadIds<EffectId>(table, "WhileActive", names_.effects),
      .sync_delay = FromSeconds(table.Number("SyncDelay", 0, ToSeconds(kMaxSyncDelay)).value_or(0)),
      .reach = table.Enum("Reach", {"Everyone", "Midground", "Foreground"}, Level::kForeground),
      .predicted = ReadPredicted(table),
      .montage = ReadPlay(table, game_)};
  if (const std::optional<size_t> attack = table.Choice("Attack", names_.attacks)) {
    ability.attack = static_cast<AttackId>(*attack);
    if (ability.montage)
      table.Report("an ability has a Montage or an Attack, which has its own, but not both");
  }
  if (const std::optional<size_t> name = table.Choice("Projectile", names_.types)) {
    ability.projectile = game_.FindType(names_.types[*name]);
    if (ability.projectile && !game_.Type(*ability.projectile).projectile)
      table.Report(*table.Find("Projectile"), "the type " + names_.types[*name] + " has no Projectile");
  }
  ability.cancellable = table.Bool("Cancellable").value_or(!ability.attack);
  ability.held = table.Bool("Held").value_or(false);
  ability.drain = ReadAmounts(table, "Drain", false);
  if (!ability.held && table.Find("Drain") != nullptr)
    table.Report(*table.Find("Drain"), "needs Held = true");
  if (std::optional<TableReader> conditions = table.Table("CanExecute")) {
    ability.requires_ground = conditions->Bool("OnlyOnGround").value_or(false);
    ability.required_tags = tags_.Read(*conditions, "RequiredTags", TagRegistry::Use::kAsks);
    ability.blocking_tags = tags_.Read(*conditions, "BlockingTags", TagRegistry::Use::kAsks);
    conditions->RejectOthers();
  }
  ReadTargeting(table, ability);
  ReadParameters(table, ability.parameters);
  game_.abilities.push_back(std::move(ability));
}

AbilityKit AbilityReader::ReadKit(TableReader& type) {
  AbilityKit kit{.abilities = ReadIds<AbilityId>(type, "Abilities", names_.abilities),
                 .global_cooldown = ReadTime(type, "GlobalCooldown"),
                 .attributes = ReadAmounts(type, "Attributes", true),
                 .tags = tags_.Read(type, "Tags", TagRegistry::Use::kGives),
                 .effects = ReadIds<EffectId>(type, "Effects", names_.effects)};
  if (std::optional<TableReader> inventory = type.Table("Inventory")) {
    inventory->Require("Slots");
    kit.items = ReadIds<ItemId>(*inventory, "Items", names_.items);
    kit.slots = static_cast<uint8_t>(
        inventory
            ->Integer("Slots", std::clamp<int64_t>(std::ssize(kit.items), 1, kMaxInventorySlots),
                      kMaxInventorySlots)
            .value_or(0));
    inventory->RejectOthers();
  }
  return kit;
}

}  // namespace throng
