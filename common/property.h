// What a property may hold, and how a value becomes the word or text that is stored and sent.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "common/level.h"
#include "common/result.h"

namespace throng {

enum class PropertyKind : uint8_t { kBool, kInt, kFloat, kString };
enum class Writer : uint8_t { kServer, kOwner };

// A value as a game sees it.
using Value = std::variant<bool, int64_t, double, std::string>;

// A value as Throng keeps it. It is quantised when written, so server and clients hold the same bits.
using Word = uint32_t;
using StoredValue = std::variant<Word, std::string>;

inline constexpr int kMaxStringBytes = 1024;

struct PropertyDefinition {
  std::string name;
  PropertyKind kind = PropertyKind::kBool;
  Level level = Level::kForeground;
  Writer writer = Writer::kServer;
  double min = 0;
  double max = 0;
  double step = 0;  // of a float; 0 keeps all 32 bits
  uint16_t max_bytes = 0;
  StoredValue initial;

  // Its place among the type's words or, for a string, among its texts. Set by LayOut.
  uint16_t column = 0;

  bool IsText() const { return kind == PropertyKind::kString; }
  bool operator==(const PropertyDefinition&) const = default;
};

// Whether the kind, level and range make sense together. The functions below require that they do.
Result<> CheckDefinition(const PropertyDefinition& property);

int WordBits(const PropertyDefinition& property);

// Checks a value's type and range, and quantises it.
Result<StoredValue> Store(const PropertyDefinition& property, const Value& value);

// Whether Store could have made this.
bool IsValid(const PropertyDefinition& property, const StoredValue& stored);

Value Load(const PropertyDefinition& property, const StoredValue& stored);

}  // namespace throng
