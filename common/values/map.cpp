#include "common/values/map.h"

#include <charconv>
#include <set>

#include "common/base/overloaded.h"
#include "common/base/text.h"

namespace throng {
namespace {

constexpr size_t kUsedField = 2;

std::optional<Value> KeyOfText(ValueKind kind, const std::string& text) {
  if (kind == ValueKind::kString) return text;
  int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  const Value key =
      kind == ValueKind::kInt ? Value{number} : Value{ActorId::Unpack(static_cast<uint32_t>(number))};
  return TextOfKey(key) == text && key != Value{ActorId{}} ? std::optional(key) : std::nullopt;
}

}  // namespace

ValueType EntryTypeOf(ValueType key, ValueType value) {
  key.name = "Key";
  value.name = "Value";
  ValueType used{.name = "Used"};
  used.initial = ZeroOf(used);
  ValueType entry{.kind = ValueKind::kStruct, .members = {std::move(key), std::move(value), std::move(used)}};
  entry.initial = ZeroOf(entry);
  return entry;
}

Result<> CheckMapType(const ValueType& map) {
  const bool has_entries = map.members.size() == 1 && map.members.front().kind == ValueKind::kStruct &&
                           map.members.front().members.size() == kUsedField + 1 &&
                           map.members.front().members[kUsedField].kind == ValueKind::kBool;
  if (!has_entries || map.max_length > kMaxArrayLength) return Error{"a map needs Key, Of and MaxLength"};
  const ValueKind key = KeyTypeOf(map).kind;
  if (key != ValueKind::kInt && key != ValueKind::kString && key != ValueKind::kActor)
    return Error{"a map's Key is an int, a string or an actor"};
  return {};
}

std::string TextOfKey(const Value& key) {
  return std::visit(Overloaded{[](int64_t number) { return std::to_string(number); },
                               [](ActorId actor) { return std::to_string(actor.Packed()); },
                               [](const std::string& text) { return text; },
                               [](const auto& /*no_key*/) { return std::string(); }},
                    key);
}

Value ElementFrom(const MapEntry& entry) {
  return Record{{"Key", entry.key}, {"Value", entry.value}, {"Used", true}};
}

std::optional<MapEntry> EntryFrom(Value element) {
  auto& fields = std::get<Record>(element);
  if (!std::get<bool>(fields[kUsedField].value)) return std::nullopt;
  return MapEntry{std::move(fields[kKeyField].value), std::move(fields[kValueField].value)};
}

Result<List> ElementsOfMap(const ValueType& map, const Value& value) {
  List elements;
  if (const auto* list = std::get_if<List>(&value);
      list != nullptr && (list->empty() || KeyTypeOf(map).kind == ValueKind::kInt)) {
    for (const Value& item : *list) elements.push_back(ElementFrom({std::ssize(elements) + 1, item}));
    return elements;
  }
  const auto* record = std::get_if<Record>(&value);
  if (record == nullptr) return Error{" must be a table by key"};
  std::set<std::string_view> seen;
  for (const auto& [text, item] : *record) {
    const std::optional<Value> key = KeyOfText(KeyTypeOf(map).kind, text);
    if (!key) return Error{" cannot have the key " + Quote(text)};
    if (!seen.insert(text).second) return Error{" has the key " + Quote(text) + " twice"};
    elements.push_back(ElementFrom({*key, item}));
  }
  return elements;
}

Record MapOfElements(List elements) {
  Record record;
  for (Value& element : elements) {
    if (std::optional<MapEntry> entry = EntryFrom(std::move(element)))
      record.push_back({TextOfKey(entry->key), std::move(entry->value)});
  }
  return record;
}

}  // namespace throng
