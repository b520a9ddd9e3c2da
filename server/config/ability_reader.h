// Reads the ability system's tables of a game file: attributes, effects, abilities, items, and a type's kit.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/game.h"
#include "server/config/table_reader.h"

namespace throng {

// A tag is declared by giving it to something. One that is only ever asked for is a mistake.
class TagBook {
 public:
  enum class Use : uint8_t { kGives, kAsks };

  Tags Read(TableReader& table, std::string_view key, Use use);

  // Reports those mistakes.
  std::vector<TagDefinition> Close() const;

 private:
  struct Entry {
    std::string name;
    bool given = false;
  };
  struct Question {
    TableReader table;
    const Node* node;
    TagId tag;
  };

  std::optional<TagId> Enter(const std::string& name, Use use);

  std::vector<Entry> entries_;
  std::vector<Question> questions_;
};

struct AbilityNames {
  std::span<const std::string> attributes;
  std::span<const std::string> effects;
  std::span<const std::string> abilities;
  std::span<const std::string> items;
  std::span<const std::string> types;
};

// Attributes are read first, and abilities after the types.
class AbilityReader {
 public:
  AbilityReader(const AbilityNames& names, GameDefinition& game) : names_(names), game_(game) {}

  void ReadAttributes(std::span<TableReader> tables);
  void ReadEffect(TableReader& table);
  void ReadItem(TableReader& table);

  // These two leave the table's other keys to their caller.
  void ReadAbility(TableReader& table);
  AbilityKit ReadKit(TableReader& type);

  void Finish() { game_.tags = tags_.Close(); }

 private:
  Modifier ReadModifier(TableReader& table) const;
  std::vector<AttributeAmount> ReadAmounts(TableReader& table, std::string_view key, bool as_start) const;
  void ReadTargeting(TableReader& table, AbilityDefinition& ability);

  AbilityNames names_;
  GameDefinition& game_;
  TagBook tags_;
  std::vector<Amount> defaults_;  // by AttributeId
};

}  // namespace throng
