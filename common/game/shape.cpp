#include "common/game/shape.h"

#include <algorithm>

namespace throng {
namespace {

// Whether a time is none, or for ever, decides which rules apply. So its sign is part of the shape.
template <class Time>
Time SignOf(Time time) {
  return std::clamp(time, Time{-1}, Time{1});
}

// LiveKeys, in server/config/game_files/live_game.cpp, lists the keys that these numbers come from.
void EraseNumbers(AbilityDefinition& ability) {
  ability.cooldown = {};
  ability.costs = ability.drain = {};
  ability.max_targets = 0;
  ability.range = 0;
  ability.sync_delay = SignOf(ability.sync_delay);
  if (ability.montage) ability.montage = MontagePlay{};
}

void EraseNumbers(EffectDefinition& effect) {
  effect.duration = SignOf(effect.duration);
  effect.period = SignOf(effect.period);
  effect.max_stacks = 0;
  for (Modifier& modifier : effect.modifiers) modifier.amount = 0;
}

void EraseNumbers(MontageDefinition& montage) { montage = {montage.name}; }

void EraseNumbers(AttackDefinition& attack) {
  attack = {.name = attack.name,
            .kind = attack.kind,
            .target_effects = attack.target_effects,
            .follow_ups = attack.follow_ups};
}

// A body's size and footing stay, since the navmesh is built for them.
void EraseNumbers(ActorType& type) {
  if (std::optional<MovementTuning>& movement = type.movement)
    movement->run_speed = movement->acceleration = movement->jump_speed = movement->gravity = 0;
  if (type.projectile) type.projectile = ProjectileTuning{.effects = type.projectile->effects};
  type.kit.global_cooldown = {};
  for (AttributeAmount& start : type.kit.attributes) start.amount = 0;
  type.layout = {};
}

void EraseNumbers(auto& /*has_none*/) {}

}  // namespace

std::optional<std::string> FindChangeOfShape(const GameDefinition& running, const GameDefinition& tuned) {
  std::optional<std::string> change;
  const auto compare = [&](const std::string& table, const auto list) {
    const auto [was, is] = std::ranges::mismatch(running.*list, tuned.*list, [](auto a, auto b) {
      EraseNumbers(a);
      EraseNumbers(b);
      return a == b;
    });
    if (!change && is != (tuned.*list).end()) change = table + "." + is->name;
    if (!change && was != (running.*list).end()) change = table + "." + was->name;
  };
  compare("Tags", &GameDefinition::tags);
  compare("Attributes", &GameDefinition::attributes);
  compare("Montages", &GameDefinition::montages);
  compare("Effects", &GameDefinition::effects);
  compare("Attacks", &GameDefinition::attacks);
  compare("Abilities", &GameDefinition::abilities);
  compare("Items", &GameDefinition::items);
  compare("Groups", &GameDefinition::groups);
  compare("Types", &GameDefinition::types);
  return change;
}

}  // namespace throng
