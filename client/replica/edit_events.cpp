#include "client/replica/edit_events.h"

#include <map>

namespace throng {
namespace {

on::ArrayChanged ArrayChangeOf(const ValueType& array, const std::vector<Packed>& elements,
                               const Edit& edit) {
  const ValueType& type = ElementOf(array);
  on::ArrayChanged change;
  edit.ForEachWrite(array, elements.size(), [&](size_t index, const Packed& value) {
    if (index >= elements.size()) {
      change.changed.push_back({index, std::nullopt, Load(type, value)});
    } else if (elements[index] != value) {
      change.changed.push_back({index, Load(type, elements[index]), Load(type, value)});
    }
  });
  for (size_t index = edit.LengthAfter(elements.size()); index < elements.size(); ++index)
    change.removed.push_back({index, Load(type, elements[index]), std::nullopt});
  return change;
}

// A key may have left one place and taken another.
std::vector<on::MapChanged::Entry> EntriesChangedBy(on::ArrayChanged change) {
  std::map<std::string, on::MapChanged::Entry> by_key;
  const auto note = [&](std::optional<Value> element, std::optional<Value> on::MapChanged::Entry::* side) {
    std::optional<MapEntry> entry = element ? EntryFrom(std::move(*element)) : std::nullopt;
    if (!entry) return;
    on::MapChanged::Entry& noted = by_key[TextOfKey(entry->key)];
    noted.key = std::move(entry->key);
    noted.*side = std::move(entry->value);
  };
  for (auto* elements : {&change.changed, &change.removed}) {
    for (auto& [index, from, to] : *elements) {
      note(std::move(from), &on::MapChanged::Entry::from);
      note(std::move(to), &on::MapChanged::Entry::to);
    }
  }
  std::vector<on::MapChanged::Entry> entries;
  for (auto& [text, entry] : by_key) {
    if (entry.from != entry.to) entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace

std::optional<ClientEvent> EventOfEdit(ActorId actor, PropertyId id, const PropertyDefinition& property,
                                       const std::vector<Packed>& elements, const Edit& edit) {
  if (!property.IsArray()) {
    const Packed& value = edit.elements.at(0);
    if (value == elements[0]) return std::nullopt;
    return on::PropertyChanged{actor, id, Load(property, elements[0]), Load(property, value)};
  }
  on::ArrayChanged change = ArrayChangeOf(property, elements, edit);
  if (property.IsMap()) {
    on::MapChanged by_key{actor, id, EntriesChangedBy(std::move(change))};
    if (by_key.entries.empty()) return std::nullopt;
    return by_key;
  }
  if (change.changed.empty() && change.removed.empty()) return std::nullopt;
  return on::ArrayChanged{actor, id, std::move(change.changed), std::move(change.removed)};
}

}  // namespace throng
