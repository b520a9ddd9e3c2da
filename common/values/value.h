// A value as a game sees it: of a property, an argument or a setting.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/base/ids.h"

namespace throng {

// A vector's x, y and z, or a rotation's yaw, pitch and roll in degrees.
using Triple = std::array<double, 3>;

// Of lists and records, in a value from outside: from a script, from JSON or through the C API.
inline constexpr int kMaxValueDepth = 16;

struct Value;
struct NamedValue;
using List = std::vector<Value>;         // an array
using Record = std::vector<NamedValue>;  // a struct

// An enum is the name of its choice, and an angle is in degrees.
struct Value : std::variant<bool, int64_t, double, std::string, Triple, ActorId, List, Record> {
  using variant::variant;
};

struct NamedValue {
  std::string name;
  Value value;
};

// Values have no order. Asking the variant whether they do would never end, since it holds more of them.
// These two are never defined. If they were deleted, clang would still ask.
void operator<=>(const Value&, const Value&);
void operator<(const Value&, const Value&);

inline bool operator==(const NamedValue& a, const NamedValue& b);
inline bool operator==(const Value& a, const Value& b) {
  return static_cast<const Value::variant&>(a) == static_cast<const Value::variant&>(b);
}
inline bool operator==(const NamedValue& a, const NamedValue& b) {
  return a.name == b.name && a.value == b.value;
}

// Null if the record has no such field.
template <class AnyRecord>
auto FindField(AnyRecord& record, std::string_view name) -> decltype(&record.front().value) {
  for (auto& field : record) {
    if (field.name == name) return &field.value;
  }
  return nullptr;
}

}  // namespace throng
