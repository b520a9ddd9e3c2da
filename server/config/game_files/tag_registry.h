// Collects the tags that the game files name.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/abilities/tags.h"
#include "server/config/toml/table_reader.h"

namespace throng {

// A tag is declared by giving it to something. One that is only ever asked for is a mistake.
class TagRegistry {
 public:
  // These keep their numbers, whatever the order in which the files name them.
  explicit TagRegistry(std::span<const TagDefinition> earlier = {}) {
    for (const TagDefinition& tag : earlier) entries_.push_back({tag.name});
  }

  enum class Use : uint8_t { kGives, kAsks };

  Tags Read(TableReader& table, std::string_view key, Use use);

  void ReportUngiven() const;
  std::vector<TagDefinition> List() const;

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

}  // namespace throng
