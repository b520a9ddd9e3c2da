#include "common/game.h"

#include <algorithm>

#include "common/text.h"

namespace throng {
namespace {

bool Within(int64_t value, int64_t low, int64_t high) { return value >= low && value <= high; }

bool IsName(const std::string& name) { return !name.empty() && name.size() <= kMaxNameBytes && IsUtf8(name); }

bool IsSound(const PosePrecision& precision) {
  return Within(precision.position_step, 1, kMaxPositionStep) && precision.yaw_bits <= 16 &&
         precision.pitch_bits <= 16;
}

bool IsSound(const MovementTuning& tuning) {
  return std::ranges::all_of(
      std::array{tuning.run_speed, tuning.acceleration, tuning.jump_speed, tuning.gravity},
      [](int32_t rate) { return Within(rate, 0, kMaxMovementRate); });
}

bool IsSound(const PropertyDefinition& property) {
  return IsName(property.name) && property.level <= Level::kForeground && property.writer <= Writer::kOwner &&
         CheckDefinition(property) && IsValid(property, property.initial);
}

bool IsSound(const AbilityDefinition& ability) {
  return IsName(ability.name) && Within(ability.cooldown_ticks, 0, kMaxCooldownTicks);
}

bool IsSound(const GroupDefinition& group) {
  return IsName(group.name) && group.caps.foreground <= kMaxForegroundCap &&
         group.caps.midground <= kMaxMidgroundCap;
}

bool IsSound(const ActorType& type, const GameDefinition& game) {
  return IsName(type.name) && type.properties.size() <= kMaxProperties &&
         IndexOf(type.group) < game.groups.size() && type.minimum_level <= Level::kForeground &&
         (!type.movement || IsSound(*type.movement)) &&
         Within(type.global_cooldown_ticks, 0, kMaxCooldownTicks) &&
         std::ranges::all_of(
             kLevels, [&](Level level) { return IsSound(type.precision[level]); }) &&
         std::ranges::all_of(
             type.properties, [](const auto& property) { return IsSound(property); }) &&
         std::ranges::all_of(
             type.abilities, [&](AbilityId id) { return IndexOf(id) < game.abilities.size(); });
}

// With what each string costs to frame.
size_t TextBytes(const PropertyDefinition& property) {
  constexpr size_t kChoiceOverhead = 12;
  size_t bytes = property.IsText() ? std::get<std::string>(property.initial).size() : 0;
  for (const std::string& choice : property.choices) bytes += choice.size() + kChoiceOverhead;
  return bytes;
}

Layout AssignColumns(std::vector<PropertyDefinition>& properties) {
  Layout layout;
  for (const Level level : {Level::kBackground, Level::kMidground, Level::kForeground}) {
    for (size_t i = 0; i < properties.size(); ++i) {
      PropertyDefinition& property = properties[i];
      if (property.level != level) continue;
      const auto id = static_cast<PropertyId>(i);
      if (property.IsText()) {
        property.column = static_cast<uint16_t>(layout.texts.size());
        layout.texts.push_back(id);
      } else {
        property.column = static_cast<uint16_t>(layout.words.size());
        for (const Word word : WordsOf(property.initial))
          layout.words.push_back({id, WordBits(property), word});
      }
    }
    layout.word_count[level] = static_cast<uint16_t>(layout.words.size());
  }
  return layout;
}

}  // namespace

Result<GameDefinition> LayOut(GameDefinition game) {
  if (game.types.size() > kMaxTypes) return Error{"more than " + std::to_string(kMaxTypes) + " actor types"};
  if (game.abilities.size() > kMaxAbilities) {
    return Error{"more than " + std::to_string(kMaxAbilities) + " abilities"};
  }
  if (!IsName(game.name)) return Error{"the game's name is invalid"};
  if (IndexOf(game.pawn_type) >= game.types.size()) return Error{"the pawn's type does not exist"};
  if (!Within(game.spawn_radius, 0, kWorldExtent)) return Error{"the spawn radius is out of range"};
  for (const AbilityDefinition& ability : game.abilities) {
    if (!IsSound(ability)) return Error{"the ability " + Quote(ability.name) + " is invalid"};
  }
  if (game.groups.size() <= IndexOf(kAlwaysForeground) || game.groups.size() > kMaxGroups ||
      !std::ranges::all_of(game.groups, [](const auto& group) { return IsSound(group); })) {
    return Error{"the relevancy groups are invalid"};
  }
  size_t text_bytes = 0;
  for (ActorType& type : game.types) {
    if (!IsSound(type, game)) return Error{"the actor type " + Quote(type.name) + " is invalid"};
    type.layout = AssignColumns(type.properties);
    if (type.layout.words.size() > kMaxWords) {
      return Error{"the type " + type.name + " has more than " + std::to_string(kMaxWords) +
                   " values, counting a vector or a rotation as three"};
    }
    for (const PropertyDefinition& property : type.properties) text_bytes += TextBytes(property);
  }
  if (text_bytes > kMaxDefinedTextBytes) {
    return Error{"the default strings and enum values come to more than " +
                 std::to_string(kMaxDefinedTextBytes) + " bytes"};
  }
  return game;
}

}  // namespace throng
