#include "tools/animation/montage_files.h"

#include <unistd.h>

#include "common/base/text.h"
#include "server/base/text_file.h"
#include "server/config/game_files/game_loader.h"
#include "tools/animation/montage_edits.h"
#include "tools/animation/montage_preview.h"
#include "tools/output_file.h"

namespace throng {
namespace {

// A settings file has a [Game] too, but no Pawn.
bool DeclaresGame(const Result<Node>& document) {
  const Node* game = document ? ChildOf(*document, "Game") : nullptr;
  return game != nullptr && ChildOf(*game, "Pawn") != nullptr;
}

bool IsGameFolder(const std::filesystem::path& folder) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (Fold(entry->path().extension().string()) == ".toml" &&
        DeclaresGame(ReadDocument(entry->path(), kMaxDocumentBytes)))
      return true;
  }
  return false;
}

std::string VersionOf(const std::string& bytes) { return std::to_string(std::hash<std::string>()(bytes)); }

Json AttacksOf(const GameDefinition& game, MontageId id) {
  Json attacks = Json::array();
  for (const AttackDefinition& attack : game.attacks) {
    const HitShape& shape = attack.shape;
    if (attack.play.montage == id)
      attacks.push_back({{"name", attack.name},
                         {"reach", ToMetres(shape.reach)},
                         {"arc", 2 * ToDegrees(shape.half_arc)},
                         {"width", ToMetres(shape.width)},
                         {"ray", ToMetres(shape.ray)}});
  }
  return attacks;
}

}  // namespace

MontageFiles::MontageFiles(const std::filesystem::path& path) : folder_(path) {
  if (std::error_code error; std::filesystem::is_directory(path, error)) {
    const Result<FileTexts> documents = ReadDocuments(path);
    is_game_ = documents && std::ranges::any_of(*documents, [](const auto& file) {
                 return DeclaresGame(ParseDocument(file.second, file.first));
               });
    return;
  }
  const std::filesystem::path file = std::filesystem::absolute(path).lexically_normal();
  folder_ = file.parent_path();
  std::filesystem::path above = folder_;
  for (int depth = 0; depth <= kMaxGameFolderDepth && !is_game_; ++depth, above = above.parent_path()) {
    is_game_ = IsGameFolder(above);
    if (is_game_) folder_ = above;
  }
  only_file_ = file.lexically_relative(folder_);
}

Result<GameTexts> MontageFiles::Read() const {
  if (is_game_ || only_file_.empty()) return ReadGameFolder(folder_);
  const Result<std::string> text = ReadTextFile(folder_ / only_file_, kMaxDocumentBytes);
  if (!text) return text.GetError();
  return GameTexts{{{only_file_, *text}}};
}

Result<GameDefinition> MontageFiles::Load(const GameTexts& texts) const {
  if (!is_game_) return LoadMontages(folder_, texts);
  Result<GameContent> game = LoadGame(folder_, texts);
  if (!game) return game.GetError();
  return std::move(game->definition);
}

std::vector<MontageFiles::Found> MontageFiles::ListMontages(const GameTexts& texts) const {
  std::vector<Found> found;
  for (const auto& [file, text] : texts.documents) {
    if (!only_file_.empty() && file != only_file_) continue;
    const Result<Node> document = ParseDocument(text, file);
    const Node* montages = document ? ChildOf(*document, "Montages") : nullptr;
    for (size_t i = 0; montages != nullptr && i < montages->children.size(); ++i)
      found.push_back({file, montages->children[i]});
  }
  return found;
}

Result<Json> MontageFiles::Describe(const std::string& name) const {
  const Result<GameTexts> texts = Read();
  return texts ? Describe(*texts, name) : texts.GetError();
}

Result<Json> MontageFiles::Describe(const GameTexts& texts, const std::string& name) const {
  const Result<GameDefinition> game = Load(texts);
  if (!game) return game.GetError();
  const std::vector<Found> montages = ListMontages(texts);
  if (montages.empty()) return Error{(folder_ / only_file_).string() + ": there is no montage in it"};
  const Result<MontageId> id = ChooseMontage(*game, name.empty() ? montages.front().table.key : name);
  if (!id) return id.GetError();
  const MontageDefinition& montage = game->Montage(*id);
  const auto found =
      std::ranges::find(montages, montage.name, [](const Found& one) { return one.table.key; });
  if (found == montages.end()) return Error{montage.name + " is not in " + only_file_};

  Json names = Json::array();
  for (const Found& one : montages) names.push_back(one.table.key);
  const RootPath path = RootPathOf(*game, *id);
  return Json{{"montages", names},
              {"name", montage.name},
              {"file", found->file},
              {"version", VersionOf(texts.documents.at(found->file))},
              {"timeline", WrittenTimeline(found->table)},
              {"steps", montage.length},
              {"points", path.points},
              {"yaws", path.yaws},
              {"attacks", AttacksOf(*game, *id)}};
}

Result<Json> MontageFiles::Change(const Json& request, bool saves) const {
  const std::string name = request.value("name", "");
  Result<GameTexts> texts = Read();
  if (!texts) return texts.GetError();
  const std::vector<Found> montages = ListMontages(*texts);
  const auto found = std::ranges::find(montages, name, [](const Found& one) { return one.table.key; });
  const Error changed{"the file has been changed elsewhere since this page read it, so it is not overwritten",
                      true};
  if (found == montages.end()) return changed;
  // A link stays a link.
  const std::filesystem::path path = std::filesystem::weakly_canonical(folder_ / found->file);
  std::string& text = texts->documents[found->file];
  const Result<std::string> bytes = ReadFileBytes(path, kMaxDocumentBytes);
  const Result<std::string> now = bytes ? DecodeText(*bytes) : bytes;
  if (!now || *now != text || VersionOf(text) != request.value("version", "")) return changed;

  const Result<std::string> edited =
      ApplyTimeline(*bytes, found->table, request.value("timeline", Json::object()));
  const Result<std::string> decoded = edited ? DecodeText(*edited) : edited;
  if (!decoded) return decoded.GetError();
  text = *decoded;
  Result<Json> description = Describe(*texts, name);
  if (!description || !saves || *edited == *bytes) return description;

  // Loading a large game takes a while.
  if (const Result<std::string> still = ReadFileBytes(path, kMaxDocumentBytes); !still || *still != *bytes)
    return changed;
  if (access(path.c_str(), W_OK) != 0) return Error{path.string() + " is read-only"};
  const Result<> written = WriteOutputFile(path, *edited);
  return written ? description : written.GetError();
}

}  // namespace throng
