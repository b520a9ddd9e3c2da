#include "server/config/game_files/value_reader.h"

#include <algorithm>
#include <limits>

#include "common/values/map.h"

namespace throng {
namespace {

constexpr int kDefaultMaxBytes = 64;

void ReadRange(TableReader& table, ValueType& type) {
  const bool whole = type.kind == ValueKind::kInt;
  const double highest = whole ? INT32_MAX : static_cast<double>(std::numeric_limits<float>::max());
  const double lowest = whole ? INT32_MIN : -highest;
  type.min = table.Number("Min", lowest, highest, whole).value_or(lowest);
  type.max = table.Number("Max", lowest, highest, whole).value_or(highest);
  if (!whole) type.resolution = table.Number("Step", 1e-9, 1e9).value_or(0);
}

void ReadChoices(TableReader& table, ValueType& type) {
  const Node* values = table.Find("Values");
  if (values == nullptr) return;
  for (const Node& choice : values->children) {
    if (const auto* name = std::get_if<std::string>(&choice.value)) type.choices.push_back(*name);
  }
  if (values->kind != Node::Kind::kArray || type.choices.size() != values->children.size())
    table.Report(*values, "must be an array of names in quotes");
}

void AddMember(TableReader& table, std::string name, int depth, ValueType& type) {
  if (depth == kMaxNesting) {
    table.Report("structs and arrays nest at most " + std::to_string(kMaxNesting) + " deep");
  } else if (std::optional<ValueType> member = ReadValueType(table, std::move(name), depth + 1)) {
    type.members.push_back(std::move(*member));
  }
}

// Its entries are structs, so its keys and values are two deep.
void ReadEntries(TableReader& table, ValueType& type) {
  ValueType both;
  for (const char* key : {"Key", "Of"}) {
    table.Require(key);
    if (std::optional<TableReader> part = table.Table(key)) AddMember(*part, "", 1, both);
  }
  table.Require("MaxLength");
  type.max_length = static_cast<uint16_t>(table.Integer("MaxLength", 1, kMaxArrayLength).value_or(0));
  if (both.members.size() == 2) type.members = {EntryTypeOf(both.members[0], both.members[1])};
}

// The keys that only some kinds have.
void ReadShape(TableReader& table, int depth, ValueType& type) {
  switch (type.kind) {
    case ValueKind::kInt:
    case ValueKind::kFloat:
    case ValueKind::kVector: return ReadRange(table, type);
    case ValueKind::kEnum: return ReadChoices(table, type);
    case ValueKind::kString:
      type.max_length =
          static_cast<uint16_t>(table.Integer("MaxBytes", 1, kMaxStringBytes).value_or(kDefaultMaxBytes));
      return;
    case ValueKind::kAngle:
    case ValueKind::kRotation:
      type.angle_bits = static_cast<uint8_t>(table.Integer("Bits", 1, kMaxAngleBits).value_or(kMaxAngleBits));
      return;
    case ValueKind::kStruct:
      for (TableReader& field : table.NamedTables("Fields")) AddMember(field, field.Key(), depth, type);
      return;
    case ValueKind::kArray:
      table.Require("Of");
      table.Require("MaxLength");
      type.max_length = static_cast<uint16_t>(table.Integer("MaxLength", 1, kMaxArrayLength).value_or(0));
      if (std::optional<TableReader> element = table.Table("Of")) AddMember(*element, "", depth, type);
      return;
    case ValueKind::kMap:
      return depth == 0 ? ReadEntries(table, type)
                        : table.Report("a map is a whole property, and cannot be inside another value");
    default: return;
  }
}

// What the defaults of struct fields add to a value as it is written.
size_t FilledInBytes(const ValueType& type, const Node& written) {
  size_t bytes = 0;
  if (type.IsArray()) {
    for (const Node& element : written.children) bytes += FilledInBytes(type.members.front(), element);
    return bytes;
  }
  for (const ValueType& field : type.members) {
    const auto given = std::ranges::find(written.children, field.name, &Node::key);
    bytes += given != written.children.end() ? FilledInBytes(field, *given) : field.initial.size();
  }
  return bytes;
}

}  // namespace

std::optional<ValueType> ReadValueType(TableReader& table, std::string name, int depth) {
  const int problems_before = table.ProblemCount();
  table.BeginShared("value");
  table.Require("Type");
  const std::optional<size_t> kind =
      table.Choice("Type", std::vector<std::string>(kValueKindNames.begin(), kValueKindNames.end()));
  if (!kind) return std::nullopt;
  ValueType type{.kind = static_cast<ValueKind>(*kind)};
  ReadShape(table, depth, type);
  const Node* written = type.kind == ValueKind::kActor ? nullptr : table.Find("Default");
  table.RejectOthers();
  if (table.ProblemCount() > problems_before) return std::nullopt;
  if (const Result<> valid = CheckType(type); !valid) {
    table.Report(valid.GetError().message);
    return std::nullopt;
  }

  if (!table.Expand(written != nullptr ? FilledInBytes(type, *written) : FilledInBytes(type, {})))
    return std::nullopt;
  const Result<Packed> initial = written != nullptr ? Store(type, written->ToValue()) : ZeroOf(type);
  if (!initial) {
    table.Report(*written, ExplainRefusal(initial.GetError(), *written));
    return std::nullopt;
  }
  type.name = std::move(name);
  type.initial = *initial;
  return type;
}

}  // namespace throng
