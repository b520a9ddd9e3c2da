#include "server/config/game_files/tag_registry.h"

#include <algorithm>

#include "common/base/text.h"
#include "common/values/value_type.h"
#include "server/config/toml/spelling.h"

namespace throng {
namespace {

bool IsTagName(std::string_view name) {
  const size_t dot = name.find('.');
  return name.size() <= kMaxNameBytes && IsPlainName(name.substr(0, dot)) &&
         (dot == std::string_view::npos || IsTagName(name.substr(dot + 1)));
}

}  // namespace

Tags TagRegistry::Read(TableReader& table, std::string_view key, Use use) {
  const Node* node = table.Find(key);
  if (node == nullptr) return {};
  if (node->kind != Node::Kind::kArray)
    table.Report(*node, "must be an array of tags, not " + node->Describe());
  Tags tags;
  for (const Node& element : node->children) {
    const auto* name = std::get_if<std::string>(&element.value);
    if (name == nullptr || !IsTagName(*name)) {
      table.Report(*node,
                   "a tag is names joined by dots, such as \"State.Stunned\", not " + element.Describe());
    } else if (const std::optional<TagId> tag = Enter(*name, use)) {
      if (std::ranges::count(tags, *tag) == 0) tags.push_back(*tag);
      if (use == Use::kAsks) questions_.push_back({table, node, *tag});
    } else {
      table.Report(*node,
                   "a game has at most " + std::to_string(kMaxTags) + " tags, counting those above others");
    }
  }
  return tags;
}

// Each part is spelt as it was first written.
std::optional<TagId> TagRegistry::Enter(const std::string& name, Use use) {
  std::string spelt = name;
  if (const size_t dot = name.rfind('.'); dot != std::string::npos) {
    const std::optional<TagId> parent = Enter(name.substr(0, dot), use);
    if (!parent) return std::nullopt;
    spelt = entries_[IndexOf(*parent)].name + name.substr(dot);
  }
  const auto place = static_cast<size_t>(
      std::ranges::find(entries_, Fold(name), [](const Entry& entry) { return Fold(entry.name); }) -
      entries_.begin());
  if (place == kMaxTags) return std::nullopt;
  if (place == entries_.size()) entries_.push_back({spelt});
  entries_[place].given |= use == Use::kGives;
  return static_cast<TagId>(place);
}

std::vector<TagDefinition> TagRegistry::List() const {
  std::vector<TagDefinition> tags;
  tags.reserve(entries_.size());
  for (const Entry& entry : entries_) tags.push_back({entry.name});
  return tags;
}

void TagRegistry::ReportUngiven() const {
  std::vector<std::string> given;
  for (const Entry& entry : entries_) {
    if (entry.given) given.push_back(entry.name);
  }
  for (const auto& [table, node, tag] : questions_) {
    const Entry& entry = entries_[IndexOf(tag)];
    if (!entry.given)
      table.Report(*node,
                   "no effect, type or montage has the tag " + entry.name + Suggest(entry.name, given));
  }
}

}  // namespace throng
