// Reads the ability system's tables of a game file: attributes, effects, attacks, abilities, items and a
// type's kit.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/game/game_definition.h"
#include "server/config/game_files/tag_registry.h"
#include "server/config/toml/table_reader.h"

namespace throng {

struct AbilityNames {
  std::span<const std::string> attributes;
  std::span<const std::string> effects;
  std::span<const std::string> abilities;
  std::span<const std::string> items;
  std::span<const std::string> types;
  std::span<const std::string> attacks;
};

// Attributes and montages are read first, and abilities after the types.
class AbilityReader {
 public:
  AbilityReader(const AbilityNames& names, GameDefinition& game, TagRegistry& tags)
      : names_(names), game_(game), tags_(tags) {}

  const AbilityNames& Names() const { return names_; }

  void ReadAttributes(std::span<TableReader> tables);
  void ReadEffect(TableReader& table);
  void ReadItem(TableReader& table);
  AttackDefinition ReadAttack(TableReader& table) const;

  // These two leave the table's other keys to their caller.
  void ReadAbility(TableReader& table);
  AbilityKit ReadKit(TableReader& type);

 private:
  Modifier ReadModifier(TableReader& table) const;
  std::vector<AttributeAmount> ReadAmounts(TableReader& table, std::string_view key, bool as_start) const;
  void ReadTargeting(TableReader& table, AbilityDefinition& ability);

  AbilityNames names_;
  GameDefinition& game_;
  TagRegistry& tags_;
  std::vector<Amount> defaults_;  // by AttributeId
};

}  // namespace throng
