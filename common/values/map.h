// A map is an array of entries, in which each key keeps its place and a removed one leaves a gap for the
// next. A change to one entry is thus an edit of one element. As a Value it is a Record, with each key as
// text.
#pragma once

#include <optional>
#include <string>

#include "common/values/value_type.h"

namespace throng {

// An entry is a struct of these, and a flag that says that it is no gap.
inline constexpr size_t kKeyField = 0;
inline constexpr size_t kValueField = 1;

ValueType EntryTypeOf(ValueType key, ValueType value);
Result<> CheckMapType(const ValueType& map);
inline const ValueType& KeyTypeOf(const ValueType& map) { return map.members.front().members[kKeyField]; }
inline const ValueType& ValueTypeOf(const ValueType& map) { return map.members.front().members[kValueField]; }

// A key is an integer, a string or an actor, which is its id as text.
std::string TextOfKey(const Value& key);

struct MapEntry {
  Value key;
  Value value;
};

Value ElementFrom(const MapEntry& entry);
// Nothing for a gap.
std::optional<MapEntry> EntryFrom(Value element);
// A list has the keys 1, 2 and so on. An error is the rest of a sentence that starts with the map's name.
Result<List> ElementsOfMap(const ValueType& map, const Value& value);
Record MapOfElements(List elements);

}  // namespace throng
