#include "server/config/type_reader.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "common/text.h"

namespace throng {
namespace {

constexpr int kDefaultMaxBytes = 64;

// In the order of their enumerations.
std::vector<std::string> KindNames() {
  return {"bool", "int", "float", "string", "enum", "angle", "vector", "rotation", "actor"};
}
std::vector<std::string> LevelNames() { return {"Background", "Midground", "Foreground"}; }
std::vector<std::string> WriterNames() { return {"Server", "Owner"}; }

void ReadRange(TableReader& table, PropertyDefinition& property) {
  const bool whole = property.kind == PropertyKind::kInt;
  const bool far = property.level != Level::kForeground;
  if (far && (table.Find("Min") == nullptr || table.Find("Max") == nullptr)) {
    table.Report(
        "a number outside the foreground needs Min and Max, because far levels send only the bits of its "
        "range");
  }
  if (whole) {
    using Limits = std::numeric_limits<int32_t>;
    property.min =
        static_cast<double>(table.Integer("Min", Limits::min(), Limits::max()).value_or(Limits::min()));
    property.max =
        static_cast<double>(table.Integer("Max", Limits::min(), Limits::max()).value_or(Limits::max()));
  } else {
    constexpr double kLimit = std::numeric_limits<float>::max();
    property.min = table.Number("Min", -kLimit, kLimit).value_or(-kLimit);
    property.max = table.Number("Max", -kLimit, kLimit).value_or(kLimit);
    property.step = table.Number("Step", 1e-9, 1e9).value_or(0);
  }
}

void ReadChoices(TableReader& table, PropertyDefinition& property) {
  const Node* values = table.Find("Values");
  if (values == nullptr) return;
  for (const Node& choice : values->children) {
    if (const auto* name = std::get_if<std::string>(&choice.value)) property.choices.push_back(*name);
  }
  if (values->kind != Node::Kind::kArray || property.choices.size() != values->children.size()) {
    table.Report(*values, "must be an array of names in quotes");
  }
}

// The keys that only some types have.
void ReadShape(TableReader& table, PropertyDefinition& property) {
  switch (property.kind) {
    case PropertyKind::kInt:
    case PropertyKind::kFloat:
    case PropertyKind::kVector: return ReadRange(table, property);
    case PropertyKind::kEnum: return ReadChoices(table, property);
    case PropertyKind::kString:
      property.max_bytes =
          static_cast<uint16_t>(table.Integer("MaxBytes", 1, kMaxStringBytes).value_or(kDefaultMaxBytes));
      return;
    case PropertyKind::kAngle:
    case PropertyKind::kRotation:
      property.angle_bits =
          static_cast<uint8_t>(table.Integer("Bits", 1, kMaxAngleBits).value_or(kMaxAngleBits));
      return;
    default: return;
  }
}

Value ZeroOf(const PropertyDefinition& property) {
  const double zero = std::clamp(0.0, property.min, property.max);
  switch (property.kind) {
    case PropertyKind::kBool: return false;
    case PropertyKind::kString: return std::string();
    case PropertyKind::kEnum: return property.choices.front();
    case PropertyKind::kActor: return ActorId{};
    default: return property.IsTriple() ? Value{Triple{zero, zero, zero}} : Value{zero};
  }
}

// What is neither a value nor three numbers becomes a NaN, which no property takes.
Value ValueWrittenAs(const Node& node) {
  constexpr double kUnfit = std::numeric_limits<double>::quiet_NaN();
  if (node.kind == Node::Kind::kValue) return node.value;
  Triple triple{};
  if (node.kind != Node::Kind::kArray || node.children.size() != triple.size()) return kUnfit;
  std::ranges::transform(node.children, triple.begin(), [](const Node& element) {
    constexpr double kAny = std::numeric_limits<double>::max();
    const Result<double> number = AsNumber(element, -kAny, kAny, false);
    return number ? *number : kUnfit;
  });
  return triple;
}

void ReadDefault(TableReader& table, const Node* written, PropertyDefinition& property) {
  const Result<StoredValue> initial =
      Store(property, written != nullptr ? ValueWrittenAs(*written) : ZeroOf(property));
  if (initial) {
    property.initial = *initial;
  } else if (written != nullptr) {
    table.Report(*written, initial.GetError().message +
                               (written->children.empty() ? ", not " + written->Describe() : ""));
  }
}

PropertyDefinition ReadProperty(TableReader& table) {
  const int problems_before = table.ProblemCount();
  PropertyDefinition property{.name = table.Key()};
  table.Require("Type");
  const std::optional<size_t> kind = table.Choice("Type", KindNames());
  if (!kind) return property;
  property.kind = static_cast<PropertyKind>(*kind);
  property.level =
      static_cast<Level>(table.Choice("Level", LevelNames()).value_or(IndexOf(Level::kForeground)));
  property.writer =
      static_cast<Writer>(table.Choice("Writer", WriterNames()).value_or(IndexOf(Writer::kServer)));
  ReadShape(table, property);
  const Node* initial = property.kind == PropertyKind::kActor ? nullptr : table.Find("Default");
  table.RejectOthers();
  if (table.ProblemCount() > problems_before) return property;

  if (const Result<> sound = CheckDefinition(property); !sound) {
    table.Report(sound.GetError().message);
  } else {
    ReadDefault(table, initial, property);
  }
  return property;
}

MovementTuning ReadMovement(TableReader& table) {
  const auto rate = [&](std::string_view key, double min, double usual) {
    return FromMetres(table.Number(key, min, ToMetres(kMaxMovementRate)).value_or(usual));
  };
  const MovementTuning tuning{.run_speed = rate("RunSpeed", 0, 5),
                              .acceleration = rate("Acceleration", 0.1, 20),
                              .jump_speed = rate("JumpSpeed", 0, 4.5),
                              .gravity = rate("Gravity", 0.1, 9.81)};
  table.RejectOthers();
  return tuning;
}

void ReadPrecision(TableReader& table, PerLevel<PosePrecision>& precisions) {
  for (const Level level : kLevels) {
    std::optional<TableReader> fields = table.Table(LevelNames()[IndexOf(level)]);
    if (!fields) continue;
    PosePrecision& precision = precisions[level];
    if (const auto step = fields->Number("Step", ToMetres(1), ToMetres(kMaxPositionStep))) {
      precision.position_step = FromMetres(*step);
    }
    precision.yaw_bits = static_cast<uint8_t>(fields->Integer("YawBits", 0, 16).value_or(precision.yaw_bits));
    precision.pitch_bits =
        static_cast<uint8_t>(fields->Integer("PitchBits", 0, 16).value_or(precision.pitch_bits));
    fields->RejectOthers();
  }
  table.RejectOthers();
}

}  // namespace

int32_t ReadTicks(TableReader& table, std::string_view key) {
  const double seconds = table.Number(key, 0, 1.0 * kMaxCooldownTicks / kTicksPerSecond).value_or(0);
  return static_cast<int32_t>(std::ceil(seconds * kTicksPerSecond - 1e-6));
}

ActorType ReadActorType(TableReader& table, std::span<const std::string> ability_names,
                        std::span<const std::string> group_names) {
  ActorType type{.name = table.Key()};
  for (const size_t ability : table.Choices("Abilities", ability_names)) {
    type.abilities.push_back(static_cast<AbilityId>(ability));
  }
  type.group = static_cast<GroupId>(table.Choice("Group", group_names).value_or(IndexOf(kProximityBased)));
  type.minimum_level =
      static_cast<Level>(table.Choice("MinimumLevel", LevelNames()).value_or(IndexOf(Level::kBackground)));
  type.global_cooldown_ticks = ReadTicks(table, "GlobalCooldown");
  if (std::optional<TableReader> movement = table.Table("Movement")) type.movement = ReadMovement(*movement);
  if (std::optional<TableReader> precision = table.Table("Precision"))
    ReadPrecision(*precision, type.precision);
  for (TableReader& property : table.NamedTables("Properties")) {
    if (type.properties.size() == kMaxProperties) {
      property.Report("a type has at most " + std::to_string(kMaxProperties) + " properties");
      break;
    }
    type.properties.push_back(ReadProperty(property));
  }
  table.RejectOthers();
  return type;
}

}  // namespace throng
