#include "server/config/game_files/member_reader.h"

#include <algorithm>

#include "common/base/text.h"
#include "server/config/game_files/value_reader.h"
#include "server/config/toml/spelling.h"

namespace throng {
namespace {

constexpr double kDefaultCallsPerSecond = 30;

double ReadRate(TableReader& table, std::string_view key, double usual) {
  return table.Number(key, kMinRatePerSecond, kMaxRatePerSecond).value_or(usual);
}

PropertyDefinition ReadProperty(TableReader& table) {
  PropertyDefinition property;
  property.level = table.Enum("Level", LevelNames(), Level::kForeground);
  property.writer = table.Enum("Writer", {"Server", "Owner"}, Writer::kServer);
  const bool owner_only = table.Bool("OwnerOnly").value_or(false);
  property.visible_to = table.Enum("VisibleTo", {"Everyone", "Owner", "Audience"},
                                   owner_only ? VisibleTo::kOwner : VisibleTo::kEveryone);
  if (owner_only && property.visible_to != VisibleTo::kOwner)
    table.Report("OwnerOnly means VisibleTo = \"Owner\", so give only one of them");
  property.writes_per_second = ReadRate(table, "WritesPerSecond", property.writes_per_second);
  if (property.writer == Writer::kServer && table.Find("WritesPerSecond") != nullptr)
    table.Report("WritesPerSecond limits the owner, so it needs Writer = \"Owner\"");
  std::optional<ValueType> type = ReadValueType(table, table.Key());
  if (!type) return property;
  static_cast<ValueType&>(property) = std::move(*type);

  const bool ranged = property.kind == ValueKind::kInt || property.kind == ValueKind::kFloat ||
                      property.kind == ValueKind::kVector;
  if (ranged && property.level != Level::kForeground &&
      (table.Find("Min") == nullptr || table.Find("Max") == nullptr)) {
    table.Report(
        "a number outside the foreground needs Min and Max, because far levels send only the bits of its "
        "range");
  } else if (const Result<> carried = CheckLevel(property); !carried) {
    table.Report(carried.GetError().message);
  }
  return property;
}

void ReadArguments(TableReader& table, RpcDefinition& rpc) {
  for (TableReader& argument : table.ListedTables("Arguments")) {
    argument.Require("Name");
    std::optional<ValueType> type = ReadValueType(argument, argument.Name("Name").value_or(""));
    if (type && type->IsMap()) argument.Report("a map is a property, and cannot be an argument");
    if (type) rpc.arguments.push_back(std::move(*type));
  }
  if (rpc.arguments.size() > kMaxArguments)
    table.Report("an RPC has at most " + std::to_string(kMaxArguments) + " Arguments");
}

RpcDefinition ReadRpc(TableReader& table) {
  table.Require("Kind");
  RpcDefinition rpc{.name = table.Key(),
                    .kind = table.Enum("Kind", {"Server", "Client", "Multicast"}, RpcKind::kServer),
                    .reliable = table.Bool("Reliable").value_or(true),
                    .open = table.Enum("Callers", {"Owner", "Anyone"}, 0) == 1,
                    .calls_per_second = ReadRate(table, "CallsPerSecond", kDefaultCallsPerSecond)};
  if (rpc.kind != RpcKind::kServer && table.Find("Callers") != nullptr)
    table.Report("only a Server RPC has Callers; the server calls the other kinds");
  rpc.reach = table.Enum("Reach", {"Foreground", "Midground", "Everyone", "Audience"}, Reach::kForeground);
  rpc.range = FromMetres(table.Number("Range", 0.01, kWorldExtentMetres).value_or(0));
  if (rpc.kind != RpcKind::kMulticast && (table.Find("Reach") != nullptr || table.Find("Range") != nullptr))
    table.Report("only a Multicast has a Reach or a Range");
  rpc.max_bytes = static_cast<uint16_t>(
      table.Integer("MaxBytes", 1, rpc.reliable ? kMaxReliableRpcBytes : kMaxUnreliableRpcBytes)
          .value_or(kMaxUnreliableRpcBytes));
  ReadArguments(table, rpc);
  table.RejectOthers();
  return rpc;
}

}  // namespace

std::vector<std::string> LevelNames() { return {"Background", "Midground", "Foreground"}; }

std::string ScriptFiles::Read(TableReader& table) const {
  std::optional<std::string> written = table.String("Script");
  if (!written) return {};
  std::ranges::replace(*written, '\\', '/');
  const std::filesystem::path beside =
      std::filesystem::path(table.File()).lexically_relative(folder).parent_path();
  std::string path = (beside / *written).lexically_normal();
  if (sources.contains(path)) return path;

  std::vector<std::string> known;
  for (const auto& [name, text] : sources) known.push_back(name);
  table.Report(*table.Find("Script"),
               "the game folder has no script " + Quote(path) + Suggest(path, known, '/'));
  return {};
}

bool Members::Has(std::string_view name) const {
  const auto is_it = [folded = Fold(name)](const auto& member) { return Fold(member.name) == folded; };
  return std::ranges::any_of(properties, is_it) || std::ranges::any_of(rpcs, is_it);
}

Members ReadMembers(TableReader& table, const ScriptFiles& scripts) {
  Members members{.script = scripts.Read(table)};
  for (TableReader& property : table.NamedTables("Properties")) {
    if (members.properties.size() == kMaxProperties) {
      property.Report("a type has at most " + std::to_string(kMaxProperties) + " properties");
      break;
    }
    members.properties.push_back(ReadProperty(property));
  }
  for (TableReader& rpc : table.NamedTables("Rpcs")) {
    if (members.rpcs.size() == kMaxRpcs) {
      rpc.Report("a type has at most " + std::to_string(kMaxRpcs) + " RPCs");
      break;
    }
    if (members.Has(rpc.Key())) rpc.Report("a property has this name too");
    members.rpcs.push_back(ReadRpc(rpc));
  }
  return members;
}

}  // namespace throng
