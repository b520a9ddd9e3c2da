#include "common/values/scalar.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>

#include "common/base/text.h"
#include "common/movement/pose.h"

namespace throng {
namespace {

constexpr double kLargestWord = std::numeric_limits<Word>::max();
constexpr double kLargestFloat = std::numeric_limits<float>::max();

// An angle may be written as any number of turns that leaves its fraction exact.
constexpr double kLargestAngle = 1e9;

// What each of the type's words holds.
ValueKind WordKind(const ValueType& type) {
  if (type.kind == ValueKind::kVector) return ValueKind::kFloat;
  return type.kind == ValueKind::kRotation ? ValueKind::kAngle : type.kind;
}

double ResolutionOf(const ValueType& type) {
  if (WordKind(type) == ValueKind::kAngle) return 360.0 / (1 << type.angle_bits);
  return WordKind(type) == ValueKind::kFloat ? type.resolution : 1;
}

Quantiser QuantiserOf(const ValueType& type) { return {type.min, type.max, type.resolution}; }

Word Quantise(const ValueType& type, double number) {
  if (IsRawFloat(type)) return std::bit_cast<Word>(static_cast<float>(number));
  if (WordKind(type) == ValueKind::kFloat) return QuantiserOf(type).Quantise(number);
  if (WordKind(type) == ValueKind::kAngle) {
    return static_cast<Word>(RoundToInteger(number / ResolutionOf(type))) & ((1U << type.angle_bits) - 1);
  }
  return static_cast<Word>(RoundToInteger(number - type.min));
}

// The float that is nearest to an end of the range stands for that end.
double DequantiseRawFloat(const ValueType& type, float number) {
  if (number != 0 && number == static_cast<float>(type.min)) return type.min;
  if (number != 0 && number == static_cast<float>(type.max)) return type.max;
  return std::clamp<double>(number, type.min, type.max);
}

double Dequantise(const ValueType& type, Word word) {
  if (IsRawFloat(type)) return DequantiseRawFloat(type, std::bit_cast<float>(word));
  if (WordKind(type) == ValueKind::kFloat) return QuantiserOf(type).Dequantise(word);
  if (WordKind(type) == ValueKind::kAngle) return word * ResolutionOf(type);
  return std::min(type.min + word, type.max);
}

Word LargestWord(const ValueType& type) {
  switch (WordKind(type)) {
    case ValueKind::kBool: return 1;
    case ValueKind::kEnum: return static_cast<Word>(type.choices.size() - 1);
    case ValueKind::kAngle: return (1U << type.angle_bits) - 1;
    case ValueKind::kActor: return UINT32_MAX;
    case ValueKind::kFloat: return IsRawFloat(type) ? UINT32_MAX : QuantiserOf(type).LargestWord();
    default: return Quantise(type, type.max);
  }
}

// NaN for what is no number.
double AsNumber(const Value& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return static_cast<double>(*integer);
  const auto* real = std::get_if<double>(&value);
  return real != nullptr ? *real : std::numeric_limits<double>::quiet_NaN();
}

// TOML, JSON and Lua write a vector as a list.
std::optional<Triple> AsTriple(const Value& value) {
  if (const auto* triple = std::get_if<Triple>(&value)) return *triple;
  const auto* list = std::get_if<List>(&value);
  if (list == nullptr || list->size() != 3) return std::nullopt;
  return Triple{AsNumber((*list)[0]), AsNumber((*list)[1]), AsNumber((*list)[2])};
}

Result<ScalarWords> QuantiseNumbers(const ValueType& type, const Value& value) {
  const bool whole = type.kind == ValueKind::kInt;
  const bool angle = WordKind(type) == ValueKind::kAngle;
  const double min = angle ? -kLargestAngle : type.min;
  const double max = angle ? kLargestAngle : type.max;
  const auto fits = [&](double number) {  // false for NaN
    return number >= min && number <= max &&
           (!whole || number == static_cast<double>(RoundToInteger(number)));
  };

  if (!type.IsTriple()) {
    if (fits(AsNumber(value))) return ScalarWords{Quantise(type, AsNumber(value))};
  } else if (const std::optional<Triple> triple = AsTriple(value);
             triple && std::ranges::all_of(*triple, fits)) {
    const auto [x, y, z] = *triple;
    return ScalarWords{Quantise(type, x), Quantise(type, y), Quantise(type, z)};
  }
  const std::string single = whole ? "a whole number" : "a number";
  return Error{"must be " + (type.IsTriple() ? "three numbers" : single) + " from " + FormatNumber(min) +
               " to " + FormatNumber(max)};
}

Result<ScalarWords> QuantiseChoice(const ValueType& type, const Value& value) {
  const auto* name = std::get_if<std::string>(&value);
  std::string listed;
  for (size_t i = 0; i < type.choices.size(); ++i) {
    if (name != nullptr && Fold(*name) == Fold(type.choices[i])) return ScalarWords{static_cast<Word>(i)};
    listed += (i == 0 ? "" : ", ") + Quote(type.choices[i]);
  }
  return Error{"must be one of " + listed};
}

Result<> CheckRange(const ValueType& type) {
  const double limit = type.kind == ValueKind::kInt ? kLargestWord : kLargestFloat;
  const bool bounded = type.min >= -limit && type.max <= limit;  // false for NaN
  if (!bounded) return Error{"Min and Max must lie within " + FormatNumber(limit) + " of zero"};
  if (type.min > type.max) return Error{"Min is greater than Max"};
  if (IsRawFloat(type)) return {};
  const double resolution = ResolutionOf(type);
  const bool fits =
      resolution > 0 && resolution <= kLargestFloat && (type.max - type.min) / resolution <= kLargestWord;
  if (!fits) return Error{"the range from Min to Max has more than 2^32 values"};
  return {};
}

Result<> CheckChoices(const std::vector<std::string>& choices) {
  if (choices.empty() || choices.size() > kMaxChoices) {
    return Error{"an enum needs 1 to " + std::to_string(kMaxChoices) + " Values"};
  }
  std::vector<std::string> folded(choices.size());
  std::ranges::transform(choices, folded.begin(), Fold);
  std::ranges::sort(folded);
  const auto twice = std::ranges::adjacent_find(folded);
  if (twice != folded.end()) return Error{"Values lists " + Quote(*twice) + " twice"};
  if (!std::ranges::all_of(choices, IsUtf8)) return Error{"Values must be valid UTF-8"};
  return {};
}

}  // namespace

Result<> CheckScalar(const ValueType& type) {
  switch (WordKind(type)) {
    case ValueKind::kBool:
    case ValueKind::kActor: return {};
    case ValueKind::kInt:
    case ValueKind::kFloat: return CheckRange(type);
    case ValueKind::kEnum: return CheckChoices(type.choices);
    case ValueKind::kAngle:
      if (type.angle_bits < 1 || type.angle_bits > kMaxAngleBits) return Error{"Bits is out of range"};
      return {};
    default: return Error{"unknown type"};
  }
}

bool IsRawFloat(const ValueType& type) { return WordKind(type) == ValueKind::kFloat && type.resolution == 0; }

int WordBits(const ValueType& type) { return 32 - std::countl_zero(LargestWord(type)); }

Word ZeroWord(const ValueType& type) {
  const bool ranged = WordKind(type) == ValueKind::kInt || WordKind(type) == ValueKind::kFloat;
  return ranged ? Quantise(type, std::clamp(0.0, type.min, type.max)) : 0;
}

bool IsValidWord(const ValueType& type, Word word) {
  if (!IsRawFloat(type)) return word <= LargestWord(type);
  const auto number = std::bit_cast<float>(word);
  return number >= static_cast<float>(type.min) && number <= static_cast<float>(type.max);
}

Result<ScalarWords> QuantiseScalar(const ValueType& type, const Value& value) {
  switch (type.kind) {
    case ValueKind::kEnum: return QuantiseChoice(type, value);
    case ValueKind::kBool:
      if (const auto* flag = std::get_if<bool>(&value)) return ScalarWords{*flag ? 1U : 0U};
      return Error{"must be true or false"};
    case ValueKind::kActor:
      // An array in Lua cannot hold a nil, so false stands for no actor.
      if (value == Value{false}) return ScalarWords{};
      if (const auto* actor = std::get_if<ActorId>(&value)) return ScalarWords{*actor ? actor->Packed() : 0};
      return Error{"must be an actor"};
    default: return QuantiseNumbers(type, value);
  }
}

Value DequantiseScalar(const ValueType& type, const ScalarWords& words) {
  switch (type.kind) {
    case ValueKind::kBool: return words[0] != 0;
    case ValueKind::kEnum: return type.choices[words[0]];
    case ValueKind::kActor: return ActorId::Unpack(words[0]);
    case ValueKind::kInt: return RoundToInteger(Dequantise(type, words[0]));
    case ValueKind::kVector:
    case ValueKind::kRotation:
      return Triple{Dequantise(type, words[0]), Dequantise(type, words[1]), Dequantise(type, words[2])};
    default: return Dequantise(type, words[0]);
  }
}

}  // namespace throng
