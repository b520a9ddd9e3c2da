#include "common/property.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>

#include "common/pose.h"
#include "common/text.h"

namespace throng {
namespace {

constexpr double kLargestWord = std::numeric_limits<Word>::max();
constexpr double kLargestFloat = std::numeric_limits<float>::max();

// An angle may be written as any number of turns that leaves its fraction exact.
constexpr double kLargestAngle = 1e9;

// What each of the property's words holds.
PropertyKind WordKind(const PropertyDefinition& property) {
  if (property.kind == PropertyKind::kVector) return PropertyKind::kFloat;
  return property.kind == PropertyKind::kRotation ? PropertyKind::kAngle : property.kind;
}

bool IsRawFloat(const PropertyDefinition& property) {
  return WordKind(property) == PropertyKind::kFloat && property.step == 0;
}

double StepOf(const PropertyDefinition& property) {
  if (WordKind(property) == PropertyKind::kAngle) return 360.0 / (1 << property.angle_bits);
  return WordKind(property) == PropertyKind::kFloat ? property.step : 1;
}

Word Quantise(const PropertyDefinition& property, double number) {
  if (IsRawFloat(property)) return std::bit_cast<Word>(static_cast<float>(number));
  if (WordKind(property) == PropertyKind::kAngle) {
    return static_cast<Word>(RoundToInteger(number / StepOf(property))) & ((1U << property.angle_bits) - 1);
  }
  return static_cast<Word>(RoundToInteger((number - property.min) / StepOf(property)));
}

double Dequantise(const PropertyDefinition& property, Word word) {
  if (IsRawFloat(property)) return std::bit_cast<float>(word);
  if (WordKind(property) == PropertyKind::kAngle) return word * StepOf(property);
  return std::min(property.min + word * StepOf(property), property.max);
}

Word LargestWord(const PropertyDefinition& property) {
  switch (WordKind(property)) {
    case PropertyKind::kBool: return 1;
    case PropertyKind::kEnum: return static_cast<Word>(property.choices.size() - 1);
    case PropertyKind::kAngle: return (1U << property.angle_bits) - 1;
    case PropertyKind::kActor: return UINT32_MAX;
    default: return IsRawFloat(property) ? UINT32_MAX : Quantise(property, property.max);
  }
}

Result<StoredValue> StoreNumbers(const PropertyDefinition& property, const Value& value) {
  const bool whole = property.kind == PropertyKind::kInt;
  const bool angle = WordKind(property) == PropertyKind::kAngle;
  const double min = angle ? -kLargestAngle : property.min;
  const double max = angle ? kLargestAngle : property.max;
  const auto fits = [&](double number) {  // false for NaN
    return number >= min && number <= max &&
           (!whole || number == static_cast<double>(RoundToInteger(number)));
  };

  if (const auto* triple = std::get_if<Triple>(&value)) {
    const auto [x, y, z] = *triple;
    if (property.IsTriple() && fits(x) && fits(y) && fits(z)) {
      return StoredValue{WordTriple{Quantise(property, x), Quantise(property, y), Quantise(property, z)}};
    }
  } else if (!property.IsTriple()) {
    std::optional<double> number;
    if (const auto* integer = std::get_if<int64_t>(&value)) number = static_cast<double>(*integer);
    if (const auto* real = std::get_if<double>(&value)) number = *real;
    if (number && fits(*number)) return StoredValue{Quantise(property, *number)};
  }
  const std::string single = whole ? "a whole number" : "a number";
  return Error{"must be " + (property.IsTriple() ? "three numbers" : single) + " from " + FormatNumber(min) +
               " to " + FormatNumber(max)};
}

Result<StoredValue> StoreText(const PropertyDefinition& property, const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return Error{"must be a string"};
  if (text->size() > property.max_bytes) {
    return Error{"must be at most " + std::to_string(property.max_bytes) + " bytes long"};
  }
  if (!IsUtf8(*text)) return Error{"must be valid UTF-8"};
  return StoredValue{*text};
}

Result<StoredValue> StoreChoice(const PropertyDefinition& property, const Value& value) {
  const auto* name = std::get_if<std::string>(&value);
  std::string listed;
  for (size_t i = 0; i < property.choices.size(); ++i) {
    if (name != nullptr && Fold(*name) == Fold(property.choices[i])) return StoredValue{static_cast<Word>(i)};
    listed += (i == 0 ? "" : ", ") + Quote(property.choices[i]);
  }
  return Error{"must be one of " + listed};
}

Result<> CheckRange(const PropertyDefinition& property) {
  const double limit = property.kind == PropertyKind::kInt ? kLargestWord : kLargestFloat;
  const bool bounded = property.min >= -limit && property.max <= limit;  // false for NaN
  if (!bounded) return Error{"Min and Max must lie within " + FormatNumber(limit) + " of zero"};
  if (property.min > property.max) return Error{"Min is greater than Max"};
  if (IsRawFloat(property)) {
    if (property.level == Level::kForeground) return {};
    return Error{
        "a float or vector outside the foreground needs Min, Max and Step, because far levels are quantised"};
  }
  const double step = StepOf(property);
  const bool fits = step > 0 && step <= kLargestFloat && (property.max - property.min) / step <= kLargestWord;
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

// Far levels multiply every bit by thousands of actors.
Result<> CheckLevel(const PropertyDefinition& property) {
  const auto refuse = [](const std::string& what, const std::string& why) {
    return Error{what + " must be in the foreground, because far levels carry only " + why};
  };
  if (property.level == Level::kForeground) return {};
  if (property.kind == PropertyKind::kString) return refuse("a string", "values of fixed size");
  if (property.kind == PropertyKind::kRotation)
    return refuse("a rotation", "compact values, such as one angle");
  if (property.kind == PropertyKind::kActor)
    return refuse("an actor reference", "compact values, and it takes 32 bits");
  return {};
}

}  // namespace

Result<> CheckDefinition(const PropertyDefinition& property) {
  if (Result<> level = CheckLevel(property); !level) return level;
  switch (WordKind(property)) {
    case PropertyKind::kBool:
    case PropertyKind::kActor: return {};
    case PropertyKind::kInt:
    case PropertyKind::kFloat: return CheckRange(property);
    case PropertyKind::kEnum: return CheckChoices(property.choices);
    case PropertyKind::kAngle:
      if (property.angle_bits < 1 || property.angle_bits > kMaxAngleBits)
        return Error{"Bits is out of range"};
      return {};
    case PropertyKind::kString:
      if (property.max_bytes > kMaxStringBytes) return Error{"MaxBytes is too large"};
      return {};
    default: return Error{"unknown property type"};
  }
}

int WordBits(const PropertyDefinition& property) { return 32 - std::countl_zero(LargestWord(property)); }

Result<StoredValue> Store(const PropertyDefinition& property, const Value& value) {
  switch (property.kind) {
    case PropertyKind::kString: return StoreText(property, value);
    case PropertyKind::kEnum: return StoreChoice(property, value);
    case PropertyKind::kBool:
      if (const auto* flag = std::get_if<bool>(&value)) return StoredValue{*flag ? Word{1} : Word{0}};
      return Error{"must be true or false"};
    case PropertyKind::kActor:
      if (const auto* actor = std::get_if<ActorId>(&value))
        return StoredValue{*actor ? actor->Packed() : Word{0}};
      return Error{"must be an actor"};
    default: return StoreNumbers(property, value);
  }
}

bool IsValid(const PropertyDefinition& property, const StoredValue& stored) {
  if (const auto* text = std::get_if<std::string>(&stored)) {
    return property.IsText() && text->size() <= property.max_bytes && IsUtf8(*text);
  }
  const std::span<const Word> words = WordsOf(stored);
  return words.size() == property.WordCount() &&
         std::ranges::all_of(words, [&](Word word) { return IsValidWord(property, word); });
}

bool IsValidWord(const PropertyDefinition& property, Word word) {
  if (!IsRawFloat(property)) return word <= LargestWord(property);
  const auto number = std::bit_cast<float>(word);
  return number >= static_cast<float>(property.min) && number <= static_cast<float>(property.max);
}

Value Load(const PropertyDefinition& property, const StoredValue& stored) {
  const std::span<const Word> words = WordsOf(stored);
  switch (property.kind) {
    case PropertyKind::kString: return std::get<std::string>(stored);
    case PropertyKind::kBool: return words[0] != 0;
    case PropertyKind::kEnum: return property.choices[words[0]];
    case PropertyKind::kActor: return ActorId::Unpack(words[0]);
    case PropertyKind::kInt: return RoundToInteger(Dequantise(property, words[0]));
    case PropertyKind::kVector:
    case PropertyKind::kRotation:
      return Triple{Dequantise(property, words[0]), Dequantise(property, words[1]),
                    Dequantise(property, words[2])};
    default: return Dequantise(property, words[0]);
  }
}

std::span<const Word> WordsOf(const StoredValue& stored) {
  if (const auto* word = std::get_if<Word>(&stored)) return {word, 1};
  if (const auto* triple = std::get_if<WordTriple>(&stored)) return *triple;
  return {};
}

StoredValue FromWords(std::span<const Word> words) {
  if (words.size() == 1) return words[0];
  return WordTriple{words[0], words[1], words[2]};
}

}  // namespace throng
