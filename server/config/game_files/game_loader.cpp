#include "server/config/game_files/game_loader.h"

#include <algorithm>
#include <deque>

#include "common/base/text.h"
#include "common/collision/geometry_index.h"
#include "protocol/messages/geometry_codec.h"
#include "protocol/messages/stream_framing.h"
#include "protocol/messages/stream_messages.h"
#include "server/base/text_file.h"
#include "server/config/game_files/game_folder.h"
#include "server/config/game_files/map_reader.h"
#include "server/config/game_files/montage_reader.h"
#include "server/config/game_files/terrain_reader.h"
#include "server/config/game_files/type_reader.h"
#include "server/config/game_files/value_reader.h"

namespace throng {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kFormatVersion = 1;
constexpr size_t kMaxDeclaredComponents = 256;
constexpr size_t kMaxMaps = 1024;
constexpr size_t kMaxGameSettings = 256;
constexpr double kMaxRewindSeconds = 1;
constexpr double kDefaultRewindSeconds = 0.4;
constexpr double kDefaultReconnectSeconds = 30;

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
        return table.Report("a game has at most " + std::to_string(limit_) + " " + kind_);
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

ValueType ReadSetting(TableReader& table) {
  ValueType type = ReadValueType(table, table.Key()).value_or(ValueType{});
  if (type.kind > ValueKind::kEnum) table.Report("a setting is a bool, an int, a float, a string or an enum");
  return type;
}

// Without the ground, the bottom of the bounds is no place to stand.
std::optional<int32_t> FallHeightOf(const GameDefinition& game, std::optional<int32_t> written) {
  constexpr int64_t kDepthOfFall = FromMetres(50);
  if (game.has_flat_ground) return written;
  int32_t lowest = 0;
  for (const Geometry& map : game.map_geometries)
    lowest =
        std::min({lowest, map.index->triangle_tree.Extent().min.z, map.index->patch_tree.Extent().min.z});
  return std::max(written.value_or(ClampToWorld(lowest - kDepthOfFall)), game.bounds.min.z);
}

// Reads in stages, and stops after one with problems: its names would only raise false alarms in the next.
class GameReader {
 public:
  GameReader(const fs::path& folder, const GameTexts& texts, std::span<const TagDefinition> running_tags = {})
      : game_{.sources = texts.scripts},
        scripts_{folder, game_.sources},
        packed_geometry_(texts.geometry.value_or("")),
        geometry_files_(!texts.geometry),
        tags_(running_tags) {}

  void Listen(std::function<void(const KeyUse&)> on_key) { totals_.on_key = std::move(on_key); }

  Result<GameContent> Read(const std::map<fs::path, std::string_view>& documents) {
    const std::string folder = scripts_.folder.string();
    Collect(documents);
    if (problems_.Count() > 0) return problems_.ToError();
    if (!header_) return Error{folder + ": no TOML file in the game folder has a [Game] table"};
    TableReader& header = *header_;

    ReadDefinition();
    ReadHeader(header);
    for (TableReader& table : settings_.Tables()) game_.settings.push_back(ReadSetting(table));
    if (problems_.Count() > 0) return problems_.ToError();
    if (const Result<> unpacked =
            packed_geometry_.empty() ? Result<>{} : UnpackGeometry(packed_geometry_, game_.definition);
        !unpacked)
      return Error{folder + ": " + unpacked.GetError().message};
    Result<GameDefinition> complete = LayOut(std::move(game_.definition));
    if (!complete) return Error{folder + ": " + complete.GetError().message};
    game_.definition = std::move(*complete);
    game_.fall_height = FallHeightOf(game_.definition, game_.fall_height);
    if (EncodeServerMessage(message::WelcomeTo(game_.definition)).size() > kMaxServerMessageBytes) {
      return Error{folder +
                   ": the types, with their defaults, and the compressed geometry take more than the " +
                   std::to_string(kMaxServerMessageBytes) + " bytes that a client is sent"};
    }

    for (TableReader& table : maps_.Tables()) game_.maps.push_back(ReadMap(table, game_.definition));
    if (problems_.Count() > 0) return problems_.ToError();
    return std::move(game_);
  }

  Result<GameDefinition> ReadOnlyMontages(const std::map<fs::path, std::string_view>& documents) {
    Collect(documents);
    ReadMontages();
    if (problems_.Count() > 0) return problems_.ToError();
    game_.definition.name = "Montages";
    game_.definition.types = {{.name = "Pawn", .movement = MovementTuning{}}};
    game_.definition.tags = tags_.List();
    return LayOut(std::move(game_.definition));
  }

 private:
  void Collect(const std::map<fs::path, std::string_view>& documents) {
    for (const auto& [name, text] : documents) {
      const std::string path = scripts_.folder / name;
      if (!Collect(path, ParseDocument(text, path))) return;
    }
  }

  // Returns whether there is room for more.
  bool Collect(const fs::path& path, Result<Node> document) {
    values_ += document ? document->CountValues() : 0;
    if (values_ > kMaxValuesOfAllDocuments) {
      problems_.Add(path.string() + ": with this file the game has more than the limit of " +
                    std::to_string(kMaxValuesOfAllDocuments) + " keys and values");
      return false;
    }
    if (document) CollectTables({documents_.emplace_back(std::move(*document)), path, totals_});
    if (!document) problems_.Add(document.GetError().message);
    return true;
  }

  void CollectTables(TableReader file) {
    if (std::optional<TableReader> table = file.Table("Game")) {
      if (header_) table->Report("already defined at " + header_->Place());
      if (!header_) header_ = std::move(table);
    }
    for (Definitions* kind : {&abilities_, &attributes_, &effects_, &items_, &types_, &groups_, &components_,
                              &maps_, &settings_, &montages_, &attacks_})
      kind->Collect(file);
    file.RejectOthers();
  }

  void ReadMontages() {
    for (TableReader& table : montages_.Tables())
      game_.definition.montages.push_back(ReadMontage(table, tags_));
  }

  void ReadDefinition() {
    ReadMontages();
    for (TableReader& table : maps_.Tables()) {
      if (std::optional<Geometry> geometry = ReadGeometry(table, table.Key(), true, geometry_files_))
        game_.definition.map_geometries.push_back(std::move(*geometry));
    }

    AbilityReader abilities({attributes_.Names(), effects_.Names(), abilities_.Names(), items_.Names(),
                             types_.Names(), attacks_.Names()},
                            game_.definition, tags_);
    abilities.ReadAttributes(attributes_.Tables());
    for (TableReader& table : effects_.Tables()) abilities.ReadEffect(table);
    for (TableReader& table : items_.Tables()) abilities.ReadItem(table);
    for (TableReader& table : attacks_.Tables())
      game_.definition.attacks.push_back(abilities.ReadAttack(table));
    const std::vector<std::string> group_names = ReadGroups(groups_.Tables(), game_.definition.groups);
    std::vector<Members> components;
    for (TableReader& table : components_.Tables()) {
      components.push_back(ReadMembers(table, scripts_));
      table.RejectOthers();
    }
    for (TableReader& table : types_.Tables())
      ReadActorType(
          table, {abilities, group_names, components_.Names(), components, scripts_, tags_, geometry_files_},
          game_);
    for (TableReader& table : abilities_.Tables()) {
      abilities.ReadAbility(table);
      game_.ability_scripts.push_back(scripts_.Read(table));
      table.RejectOthers();
    }
    tags_.ReportUngiven();
    game_.definition.tags = tags_.List();
  }

  void ReadHeader(TableReader& table) {
    GameDefinition& game = game_.definition;
    table.Integer("FormatVersion", kFormatVersion, kFormatVersion);
    game.name = table.String("Name").value_or("Untitled");
    if (game.name.empty() || game.name.size() > kMaxNameBytes || game.name.find('\0') != std::string::npos) {
      table.Report("Name must be 1 to " + std::to_string(kMaxNameBytes) + " bytes of text");
    }
    table.Require("Pawn");
    if (const std::optional<size_t> pawn = table.Choice("Pawn", types_.Names()))
      game.pawn_type = game.FindType(types_.Names()[*pawn]).value_or(TypeId{});
    game.spawn_radius = FromMetres(table.Number("SpawnRadius", 0, kWorldExtentMetres).value_or(0));
    game.bounds = ReadBounds(table);
    game.has_flat_ground = table.Bool("Ground").value_or(true);
    if (const std::optional<double> height =
            table.Number("FallHeight", -kWorldExtentMetres, kWorldExtentMetres))
      game_.fall_height = FromMetres(*height);
    game_.max_rewind_frames =
        StepsOf(table.Number("MaxRewind", 0, kMaxRewindSeconds).value_or(kDefaultRewindSeconds));
    game_.grace = FromSeconds(
        table.Number("ReconnectSeconds", 0, ToSeconds(kMaxGrace)).value_or(kDefaultReconnectSeconds));
    game_.game_script = scripts_.Read(table);
    for (const size_t map : table.Choices("Maps", maps_.Names()))
      game_.startup_maps.push_back(static_cast<MapId>(map));
    table.RejectOthers();
  }

  GameContent game_;
  ScriptFiles scripts_;
  std::string packed_geometry_;
  GeometryFiles geometry_files_;
  LoadTotals totals_;
  Problems& problems_ = totals_.problems;
  size_t values_ = 0;
  std::deque<Node> documents_;
  std::optional<TableReader> header_;
  TagRegistry tags_;
  Definitions montages_{"Montages", kMaxMontages};
  Definitions attacks_{"Attacks", kMaxAttacks};
  Definitions abilities_{"Abilities", kMaxAbilities};
  Definitions attributes_{"Attributes", kMaxAttributes};
  Definitions effects_{"Effects", kMaxEffects};
  Definitions items_{"Items", kMaxItems};
  Definitions types_{"Types", kMaxDeclaredTypes};
  Definitions groups_{"Groups", kMaxGroups - game_.definition.groups.size()};
  Definitions components_{"Components", kMaxDeclaredComponents};
  Definitions maps_{"Maps", kMaxMaps};
  Definitions settings_{"Settings", kMaxGameSettings};
};

}  // namespace

Result<GameContent> LoadGame(const fs::path& folder) {
  const Result<GameTexts> texts = ReadGameFolder(folder);
  return texts ? LoadGame(folder, *texts) : texts.GetError();
}

Result<GameContent> LoadGame(const fs::path& folder, const GameTexts& texts,
                             std::span<const TagDefinition> running_tags) {
  return GameReader(folder, texts, running_tags).Read({texts.documents.begin(), texts.documents.end()});
}

Result<> ListKeys(const GameTexts& texts, std::function<void(const KeyUse&)> on_key) {
  const fs::path folder = "game";
  GameReader reader(folder, texts);
  reader.Listen(std::move(on_key));
  const Result<GameContent> game = reader.Read({texts.documents.begin(), texts.documents.end()});
  return game ? Result<>() : game.GetError();
}

Result<GameDefinition> LoadMontages(const fs::path& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) {
    const Result<FileTexts> documents = ReadDocuments(path);
    return documents ? LoadMontages(path, {*documents}) : documents.GetError();
  }
  const Result<std::string> text = ReadTextFile(path, kMaxDocumentBytes);
  return text ? LoadMontages(path.parent_path(), {{{path.filename(), *text}}}) : text.GetError();
}

Result<GameDefinition> LoadMontages(const fs::path& folder, const GameTexts& texts) {
  return GameReader(folder, {}).ReadOnlyMontages({texts.documents.begin(), texts.documents.end()});
}

}  // namespace throng
