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

bool IsRawFloat(const PropertyDefinition& property) {
  return property.kind == PropertyKind::kFloat && property.step == 0;
}

double StepOf(const PropertyDefinition& property) {
  return property.kind == PropertyKind::kFloat ? property.step : 1;
}

Word Quantise(const PropertyDefinition& property, double number) {
  if (IsRawFloat(property)) return std::bit_cast<Word>(static_cast<float>(number));
  return static_cast<Word>(RoundToInteger((number - property.min) / StepOf(property)));
}

std::optional<double> AsNumber(const Value& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return static_cast<double>(*integer);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  return std::nullopt;
}

Result<StoredValue> StoreNumber(const PropertyDefinition& property, const Value& value) {
  const bool whole = property.kind == PropertyKind::kInt;
  const std::optional<double> number = AsNumber(value);
  const bool in_range = number && *number >= property.min && *number <= property.max;  // false for NaN
  if (!in_range || (whole && *number != static_cast<double>(RoundToInteger(*number)))) {
    return Error{std::string("must be ") + (whole ? "a whole number" : "a number") + " from " +
                 FormatNumber(property.min) + " to " + FormatNumber(property.max)};
  }
  return StoredValue{Quantise(property, *number)};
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

Result<> CheckRange(const PropertyDefinition& property) {
  const bool whole = property.kind == PropertyKind::kInt;
  const double limit = whole ? kLargestWord : kLargestFloat;
  const bool bounded = property.min >= -limit && property.max <= limit;  // false for NaN
  if (!bounded) return Error{"Min and Max must lie within " + FormatNumber(limit) + " of zero"};
  if (property.min > property.max) return Error{"Min is greater than Max"};
  if (IsRawFloat(property)) {
    if (property.level == Level::kForeground) return {};
    return Error{"a float outside the foreground needs Min, Max and Step, because far levels are quantised"};
  }
  const double step = StepOf(property);
  const bool fits = step > 0 && step <= kLargestFloat && (property.max - property.min) / step <= kLargestWord;
  if (!fits) return Error{"the range from Min to Max has more than 2^32 values"};
  return {};
}

}  // namespace

Result<> CheckDefinition(const PropertyDefinition& property) {
  switch (property.kind) {
    case PropertyKind::kBool: return {};
    case PropertyKind::kInt:
    case PropertyKind::kFloat: return CheckRange(property);
    case PropertyKind::kString:
      if (property.level != Level::kForeground) {
        return Error{
            "a string must be in the foreground, because far levels carry only values of fixed size"};
      }
      if (property.max_bytes > kMaxStringBytes) return Error{"MaxBytes is too large"};
      return {};
  }
  return Error{"unknown property type"};
}

int WordBits(const PropertyDefinition& property) {
  if (property.kind == PropertyKind::kBool) return 1;
  return IsRawFloat(property) ? 32 : static_cast<int>(std::bit_width(Quantise(property, property.max)));
}

Result<StoredValue> Store(const PropertyDefinition& property, const Value& value) {
  if (property.IsText()) return StoreText(property, value);
  if (property.kind != PropertyKind::kBool) return StoreNumber(property, value);
  const auto* flag = std::get_if<bool>(&value);
  if (flag == nullptr) return Error{"must be true or false"};
  return StoredValue{Word{*flag}};
}

bool IsValid(const PropertyDefinition& property, const StoredValue& stored) {
  if (const auto* text = std::get_if<std::string>(&stored)) {
    return property.IsText() && text->size() <= property.max_bytes && IsUtf8(*text);
  }
  const Word word = std::get<Word>(stored);
  if (property.IsText()) return false;
  if (property.kind == PropertyKind::kBool) return word <= 1;
  if (!IsRawFloat(property)) return word <= Quantise(property, property.max);
  const auto number = std::bit_cast<float>(word);
  return number >= static_cast<float>(property.min) && number <= static_cast<float>(property.max);
}

Value Load(const PropertyDefinition& property, const StoredValue& stored) {
  if (property.IsText()) return std::get<std::string>(stored);
  const Word word = std::get<Word>(stored);
  if (property.kind == PropertyKind::kBool) return word != 0;
  if (IsRawFloat(property)) return double{std::bit_cast<float>(word)};
  const double number = std::min(property.min + word * StepOf(property), property.max);
  if (property.kind == PropertyKind::kInt) return RoundToInteger(number);
  return number;
}

}  // namespace throng
