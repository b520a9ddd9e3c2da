// What a value may be, and how it becomes the bytes that are stored and sent.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/result.h"
#include "common/values/quantiser.h"
#include "common/values/value.h"

namespace throng {

// The numbers are part of the wire protocol.
enum class ValueKind : uint8_t {
  kBool,
  kInt,
  kFloat,
  kString,
  kEnum,
  kAngle,
  kVector,
  kRotation,
  kActor,
  kStruct,
  kArray,
  kMap,
};
inline constexpr std::array kValueKindNames{"bool",   "int",      "float", "string", "enum",  "angle",
                                            "vector", "rotation", "actor", "struct", "array", "map"};

// A value as Throng keeps it. It is quantised when written, so server and clients hold the same bits, and
// two values are equal if their bytes are. value_type.cpp has the layout.
using Packed = std::string;

inline constexpr size_t kMaxNameBytes = 64;
inline constexpr int kMaxStringBytes = 1024;
inline constexpr size_t kMaxChoices = 256;
inline constexpr int kMaxAngleBits = 16;
inline constexpr size_t kMaxFields = 64;
inline constexpr int kMaxArrayLength = 50'000;
inline constexpr int kMaxNesting = 5;  // of structs and arrays

struct ValueType {
  std::string name;  // of the property, field or argument; an array's element has none
  ValueKind kind = ValueKind::kBool;

  // Of a number, or of each axis of a vector. A resolution of 0 keeps all 32 bits of a float.
  double min = 0;
  double max = 0;
  double resolution = 0;

  uint16_t max_length = 0;  // a string's bytes, or an array's elements
  uint8_t angle_bits = 0;
  std::vector<std::string> choices;
  std::vector<ValueType>
      members;  // a struct's fields, or the one type of an array's elements or a map's entries
  Packed initial;

  // A map is kept and sent as an array of its entries: see map.h.
  bool IsArray() const { return kind == ValueKind::kArray || IsMap(); }
  bool IsMap() const { return kind == ValueKind::kMap; }
  bool IsTriple() const { return kind == ValueKind::kVector || kind == ValueKind::kRotation; }

  // None for a string, a struct, an array or a map.
  size_t WordCount() const {
    if (kind == ValueKind::kString || kind >= ValueKind::kStruct) return 0;
    return IsTriple() ? 3 : 1;
  }
  bool operator==(const ValueType&) const = default;
};

// Whether the type's own keys make sense together. The functions below require that they do, for its
// members too.
Result<> CheckType(const ValueType& type);

// Whether it passes that at every depth, with valid names and defaults.
bool IsValid(const ValueType& type, int depth = 0);

// For names from the wire. A component's member has the component's name before its own.
bool IsName(std::string_view name);

// Zero, empty or false, or else the nearest that the type allows. A struct has its fields' defaults.
Packed ZeroOf(const ValueType& type);

size_t MaxPackedBytes(const ValueType& type);

// Checks a value's type and range, and quantises it. A struct's missing fields get their defaults. An error
// starts with the type's name, and leads on to the part that is wrong.
Result<Packed> Store(const ValueType& type, const Value& value);

// Cuts one value off the front of `bytes`. Nothing if Store could not have made it.
std::optional<std::string_view> TakePacked(const ValueType& type, std::string_view& bytes);

inline bool IsValid(const ValueType& type, std::string_view packed) {
  return TakePacked(type, packed) && packed.empty();
}

// The bytes must be valid.
Value Load(const ValueType& type, std::string_view packed);
void ToWords(const ValueType& type, std::string_view packed, std::span<Word> words);
Packed FromWords(const ValueType& type, std::span<const Word> words);

// Lengths and indices take two bytes, the low one first.
void AppendCount(Packed& out, size_t count);
std::optional<size_t> TakeCount(std::string_view& bytes);

}  // namespace throng
