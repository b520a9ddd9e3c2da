// What a property may hold, and how a value becomes the words or text that are stored and sent.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "common/ids.h"
#include "common/level.h"
#include "common/result.h"

namespace throng {

// The numbers are part of the wire protocol.
enum class PropertyKind : uint8_t { kBool, kInt, kFloat, kString, kEnum, kAngle, kVector, kRotation, kActor };
enum class Writer : uint8_t { kServer, kOwner };

// A vector's x, y and z, or a rotation's yaw, pitch and roll in degrees.
using Triple = std::array<double, 3>;

// A value as a game sees it. An enum is the name of its choice, and an angle is in degrees.
using Value = std::variant<bool, int64_t, double, std::string, Triple, ActorId>;

// A value as Throng keeps it. It is quantised when written, so server and clients hold the same bits.
using Word = uint32_t;
using WordTriple = std::array<Word, 3>;
using StoredValue = std::variant<Word, std::string, WordTriple>;

inline constexpr int kMaxStringBytes = 1024;
inline constexpr size_t kMaxChoices = 256;
inline constexpr int kMaxAngleBits = 16;

struct PropertyDefinition {
  std::string name;
  PropertyKind kind = PropertyKind::kBool;
  Level level = Level::kForeground;
  Writer writer = Writer::kServer;

  // Of a number, or of each axis of a vector. A step of 0 keeps all 32 bits of a float.
  double min = 0;
  double max = 0;
  double step = 0;

  uint16_t max_bytes = 0;
  uint8_t angle_bits = 0;
  std::vector<std::string> choices;
  StoredValue initial;

  // Its first place among the type's words or, for a string, its place among the texts. Set by LayOut.
  uint16_t column = 0;

  bool IsText() const { return kind == PropertyKind::kString; }
  bool IsTriple() const { return kind == PropertyKind::kVector || kind == PropertyKind::kRotation; }
  size_t WordCount() const { return IsText() ? 0 : size_t{IsTriple() ? 3U : 1U}; }
  bool operator==(const PropertyDefinition&) const = default;
};

// Whether the kind, level and range make sense together. The functions below require that they do.
Result<> CheckDefinition(const PropertyDefinition& property);

// Of each of its words.
int WordBits(const PropertyDefinition& property);

// Checks a value's type and range, and quantises it.
Result<StoredValue> Store(const PropertyDefinition& property, const Value& value);

// Whether Store could have made this.
bool IsValid(const PropertyDefinition& property, const StoredValue& stored);
bool IsValidWord(const PropertyDefinition& property, Word word);

Value Load(const PropertyDefinition& property, const StoredValue& stored);

// None for text.
std::span<const Word> WordsOf(const StoredValue& stored);

// Of one word or of three.
StoredValue FromWords(std::span<const Word> words);

}  // namespace throng
