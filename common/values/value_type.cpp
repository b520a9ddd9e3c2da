// A packed value, with the low byte of every number first:
//   a scalar   each of its one or three words, in the fewest bytes that hold its range, and at least one
//   a string   its length in two bytes, and its UTF-8
//   a struct   its fields, in order
//   an array   its length in two bytes, and its elements
//   a map      an array of its entries
#include "common/values/value_type.h"

#include <algorithm>

#include "common/base/text.h"
#include "common/values/map.h"
#include "common/values/scalar.h"

namespace throng {
namespace {

constexpr size_t kCountBytes = 2;

// Far beyond every limit, and small enough to multiply by a length.
constexpr size_t kHugeBytes = size_t{1} << 30;

size_t WordBytes(const ValueType& type) { return static_cast<size_t>(std::max(WordBits(type) + 7, 8) / 8); }

void AppendNumber(Packed& out, size_t number, size_t bytes) {
  for (size_t i = 0; i < bytes; ++i) out.push_back(static_cast<char>(number >> 8 * i));
}

std::optional<Word> TakeNumber(std::string_view& bytes, size_t size) {
  if (bytes.size() < size) return std::nullopt;
  Word number = 0;
  for (size_t i = 0; i < size; ++i) number |= Word{static_cast<uint8_t>(bytes[i])} << 8 * i;
  bytes.remove_prefix(size);
  return number;
}

// An error of these is the rest of a sentence that starts with the value's name.
Result<> Append(Packed& out, const ValueType& type, const Value& value);

Result<> AppendText(Packed& out, const ValueType& type, const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return Error{" must be a string"};
  if (text->size() > type.max_length)
    return Error{" must be at most " + std::to_string(type.max_length) + " bytes long"};
  if (!IsUtf8(*text)) return Error{" must be valid UTF-8"};
  AppendCount(out, text->size());
  out += *text;
  return {};
}

// Lua writes an empty struct and an empty array alike.
Result<> AppendStruct(Packed& out, const ValueType& type, const Value& value) {
  const Record none;
  const Record* record = value == Value{List{}} ? &none : std::get_if<Record>(&value);
  if (record == nullptr) return Error{" must be a table of named fields"};
  for (const NamedValue& field : *record) {
    if (std::ranges::count(type.members, field.name, &ValueType::name) == 0)
      return Error{" has no field " + Quote(field.name)};
  }
  for (const ValueType& member : type.members) {
    const Value* given = FindField(*record, member.name);
    if (given == nullptr) {
      out += member.initial;
    } else if (const Result<> done = Append(out, member, *given); !done) {
      return Error{"." + member.name + done.GetError().message};
    }
  }
  return {};
}

Result<> AppendArray(Packed& out, const ValueType& type, const Value& value) {
  const auto* list = std::get_if<List>(&value);
  if (list == nullptr) return Error{" must be an array"};
  if (list->size() > type.max_length)
    return Error{" must have at most " + std::to_string(type.max_length) + " elements"};
  AppendCount(out, list->size());
  for (const Value& element : *list) {
    if (const Result<> done = Append(out, type.members.front(), element); !done)
      return Error{"[]" + done.GetError().message};
  }
  return {};
}

Result<> Append(Packed& out, const ValueType& type, const Value& value) {
  if (type.kind == ValueKind::kString) return AppendText(out, type, value);
  if (type.kind == ValueKind::kStruct) return AppendStruct(out, type, value);
  if (type.kind == ValueKind::kArray) return AppendArray(out, type, value);
  if (type.IsMap()) {
    Result<List> elements = ElementsOfMap(type, value);
    return elements ? AppendArray(out, type, std::move(*elements)) : elements.GetError();
  }
  const Result<ScalarWords> words = QuantiseScalar(type, value);
  if (!words) return Error{" " + words.GetError().message};
  out += FromWords(type, std::span(*words).first(type.WordCount()));
  return {};
}

bool Skip(const ValueType& type, std::string_view& bytes) {
  if (type.kind == ValueKind::kStruct)
    return std::ranges::all_of(type.members, [&](const ValueType& member) { return Skip(member, bytes); });
  for (size_t i = 0; i < type.WordCount(); ++i) {
    const std::optional<Word> word = TakeNumber(bytes, WordBytes(type));
    if (!word || !IsValidWord(type, *word)) return false;
  }
  if (type.WordCount() > 0) return true;

  const std::optional<size_t> length = TakeCount(bytes);
  if (!length || *length > type.max_length || *length > bytes.size()) return false;
  if (type.kind == ValueKind::kString) {
    const std::string_view text = bytes.substr(0, *length);
    bytes.remove_prefix(*length);
    return IsUtf8(text);
  }
  for (size_t i = 0; i < *length; ++i) {
    if (!Skip(type.members.front(), bytes)) return false;
  }
  return true;
}

Value TakeValue(const ValueType& type, std::string_view& bytes) {
  if (type.WordCount() > 0) {
    ScalarWords words{};
    ToWords(type, bytes, words);
    bytes.remove_prefix(type.WordCount() * WordBytes(type));
    return DequantiseScalar(type, words);
  }
  if (type.kind == ValueKind::kStruct) {
    Record record;
    for (const ValueType& member : type.members) record.push_back({member.name, TakeValue(member, bytes)});
    return record;
  }
  const size_t length = TakeCount(bytes).value_or(0);
  if (type.kind == ValueKind::kString) {
    std::string text(bytes.substr(0, length));
    bytes.remove_prefix(length);
    return text;
  }
  List list(length);
  for (Value& element : list) element = TakeValue(type.members.front(), bytes);
  return type.IsMap() ? Value{MapOfElements(std::move(list))} : Value{std::move(list)};
}

}  // namespace

Result<> CheckType(const ValueType& type) {
  switch (type.kind) {
    case ValueKind::kString:
      if (type.max_length > kMaxStringBytes) return Error{"MaxBytes is too large"};
      return {};
    case ValueKind::kStruct:
      if (type.members.empty() || type.members.size() > kMaxFields)
        return Error{"a struct needs 1 to " + std::to_string(kMaxFields) + " Fields"};
      return {};
    case ValueKind::kArray:
      if (type.members.size() != 1 || type.max_length > kMaxArrayLength)
        return Error{"an array needs Of and MaxLength"};
      return {};
    case ValueKind::kMap: return CheckMapType(type);
    default: return CheckScalar(type);
  }
}

bool IsValid(const ValueType& type, int depth) {
  const auto is_sound = [&](const ValueType& member) {
    return (type.IsArray() ? member.name.empty() : IsName(member.name)) && IsValid(member, depth + 1);
  };
  return depth <= (type.IsMap() ? 0 : kMaxNesting) && CheckType(type) &&
         std::ranges::all_of(type.members, is_sound) && IsValid(type, type.initial);
}

bool IsName(std::string_view name) {
  return !name.empty() && name.size() <= 2 * kMaxNameBytes + 1 && IsUtf8(name);
}

Packed ZeroOf(const ValueType& type) {
  Packed packed;
  if (type.kind == ValueKind::kStruct) {
    for (const ValueType& member : type.members) packed += member.initial;
  } else if (type.WordCount() == 0) {
    AppendCount(packed, 0);
  } else {
    for (size_t i = 0; i < type.WordCount(); ++i) AppendNumber(packed, ZeroWord(type), WordBytes(type));
  }
  return packed;
}

size_t MaxPackedBytes(const ValueType& type) {
  if (type.WordCount() > 0) return type.WordCount() * WordBytes(type);
  if (type.kind == ValueKind::kString) return kCountBytes + type.max_length;
  uint64_t bytes = 0;
  for (const ValueType& member : type.members) bytes += MaxPackedBytes(member);
  return std::min<uint64_t>(type.IsArray() ? kCountBytes + bytes * type.max_length : bytes, kHugeBytes);
}

Result<Packed> Store(const ValueType& type, const Value& value) {
  Packed packed;
  if (const Result<> done = Append(packed, type, value); !done)
    return Error{type.name + done.GetError().message};
  return packed;
}

std::optional<std::string_view> TakePacked(const ValueType& type, std::string_view& bytes) {
  const std::string_view whole = bytes;
  if (!Skip(type, bytes)) return std::nullopt;
  return whole.substr(0, whole.size() - bytes.size());
}

Value Load(const ValueType& type, std::string_view packed) { return TakeValue(type, packed); }

void ToWords(const ValueType& type, std::string_view packed, std::span<Word> words) {
  for (size_t i = 0; i < type.WordCount(); ++i) words[i] = TakeNumber(packed, WordBytes(type)).value_or(0);
}

Packed FromWords(const ValueType& type, std::span<const Word> words) {
  Packed packed;
  for (const Word word : words) AppendNumber(packed, word, WordBytes(type));
  return packed;
}

void AppendCount(Packed& out, size_t count) { AppendNumber(out, count, kCountBytes); }
std::optional<size_t> TakeCount(std::string_view& bytes) { return TakeNumber(bytes, kCountBytes); }

}  // namespace throng
