#include "server/config/game_loader.h"

#include <algorithm>
#include <deque>

#include "common/text.h"
#include "server/config/table_reader.h"
#include "server/config/type_reader.h"

namespace throng {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kFormatVersion = 1;
constexpr size_t kMaxFolderEntries = 100'000;

// Hidden entries are editors' lock files, macOS's resource forks and Kubernetes' own copies of a ConfigMap.
Result<std::vector<fs::path>> ListGameFiles(const fs::path& folder) {
  const auto refuse = [&](const std::string& cause) {
    return Error{folder.string() + ": cannot read the game folder (Game.Path): " + cause};
  };
  std::vector<fs::path> files;
  std::error_code error;
  size_t entries = 0;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink, error),
       end;
       !error && entry != end; entry.increment(error)) {
    if (++entries > kMaxFolderEntries)
      return refuse("it has more than " + std::to_string(kMaxFolderEntries) + " entries");
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry.depth() > kMaxGameFolderDepth) {
      return refuse("its folders nest more than " + std::to_string(kMaxGameFolderDepth) + " deep");
    } else if (Fold(entry->path().extension().string()) == ".toml") {
      files.push_back(entry->path());
    }
  }
  if (error) return refuse(error.message());
  if (files.size() > kMaxGameFiles)
    return refuse("it has more than " + std::to_string(kMaxGameFiles) + " TOML files");
  std::ranges::sort(files);
  return files;
}

// The tables of one kind from all files, each defined once.
class Definitions {
 public:
  Definitions(std::string kind, size_t limit) : kind_(std::move(kind)), limit_(limit) {}

  void Collect(TableReader& file) {
    for (TableReader& table : file.NamedTables(kind_)) {
      const auto earlier = std::ranges::find(names_, Fold(table.Key()), Fold);
      if (earlier != names_.end()) {
        table.Report("already defined at " + tables_[earlier - names_.begin()].Place());
      } else if (tables_.size() == limit_) {
        table.Report("a game has at most " + std::to_string(limit_) + " " + kind_);
      } else {
        names_.push_back(table.Key());
        tables_.push_back(std::move(table));
      }
    }
  }

  std::vector<TableReader>& Tables() { return tables_; }
  const std::vector<std::string>& Names() const { return names_; }

 private:
  std::string kind_;
  size_t limit_;
  std::vector<TableReader> tables_;
  std::vector<std::string> names_;
};

AbilityDefinition ReadAbility(TableReader& table) {
  AbilityDefinition ability{.name = table.Key(), .cooldown_ticks = ReadTicks(table, "Cooldown")};
  if (std::optional<TableReader> conditions = table.Table("CanExecute")) {
    ability.requires_ground = conditions->Bool("OnlyOnGround").value_or(false);
    conditions->RejectOthers();
  }
  table.RejectOthers();
  return ability;
}

// Appends to the built-in groups, and returns all their names.
std::vector<std::string> ReadGroups(std::vector<TableReader>& tables, std::vector<GroupDefinition>& groups) {
  for (TableReader& table : tables) {
    if (std::ranges::any_of(groups,
                            [&](const auto& group) { return Fold(group.name) == Fold(table.Key()); })) {
      table.Report("this group is built in; the settings file has the caps of ProximityBased");
    }
    const auto cap = [&](std::string_view key, int max) {
      table.Require(key);
      return static_cast<uint16_t>(table.Integer(key, 0, max).value_or(0));
    };
    groups.push_back(
        {table.Key(), {cap("NumInForeground", kMaxForegroundCap), cap("NumInMidground", kMaxMidgroundCap)}});
    table.RejectOthers();
  }
  std::vector<std::string> names(groups.size());
  std::ranges::transform(groups, names.begin(), &GroupDefinition::name);
  return names;
}

void ReadHeader(TableReader& table, std::span<const std::string> type_names, GameDefinition& game) {
  table.Integer("FormatVersion", kFormatVersion, kFormatVersion);
  game.name = table.String("Name").value_or("Untitled");
  if (game.name.empty() || game.name.size() > kMaxNameBytes || game.name.find('\0') != std::string::npos) {
    table.Report("Name must be 1 to " + std::to_string(kMaxNameBytes) + " bytes of text");
  }
  table.Require("Pawn");
  game.pawn_type = static_cast<TypeId>(table.Choice("Pawn", type_names).value_or(0));
  game.spawn_radius = FromMetres(table.Number("SpawnRadius", 0, kWorldExtentMetres).value_or(0));
  table.RejectOthers();
}

}  // namespace

Result<GameDefinition> LoadGame(const fs::path& folder) {
  const Result<std::vector<fs::path>> files = ListGameFiles(folder);
  if (!files) return files.GetError();

  Problems problems;
  std::deque<Node> documents;
  std::optional<TableReader> header;
  Definitions abilities("Abilities", kMaxAbilities);
  Definitions types("Types", kMaxTypes);
  GameDefinition game;
  Definitions groups("Groups", kMaxGroups - game.groups.size());
  for (const fs::path& path : *files) {
    Result<Node> document = ReadDocument(path);
    if (!document) {
      problems.Add(document.GetError().message);
      continue;
    }
    TableReader file(documents.emplace_back(std::move(*document)), path.string(), problems);
    if (std::optional<TableReader> table = file.Table("Game")) {
      if (header) table->Report("already defined at " + header->Place());
      if (!header) header = std::move(table);
    }
    abilities.Collect(file);
    types.Collect(file);
    groups.Collect(file);
    file.RejectOthers();
  }
  // Names from a file that did not parse would only raise false alarms below.
  if (problems.Count() > 0) return problems.ToError();
  if (!header) return Error{folder.string() + ": no TOML file in the game folder has a [Game] table"};

  ReadHeader(*header, types.Names(), game);
  for (TableReader& table : abilities.Tables()) game.abilities.push_back(ReadAbility(table));
  const std::vector<std::string> group_names = ReadGroups(groups.Tables(), game.groups);
  for (TableReader& table : types.Tables())
    game.types.push_back(ReadActorType(table, abilities.Names(), group_names));
  if (problems.Count() > 0) return problems.ToError();
  Result<GameDefinition> complete = LayOut(std::move(game));
  if (!complete) return Error{folder.string() + ": " + complete.GetError().message};
  return complete;
}

}  // namespace throng
