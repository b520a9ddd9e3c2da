#include "server/config/game_files/live_game.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <tuple>

#include "common/base/text.h"
#include "common/game/shape.h"
#include "protocol/messages/geometry_codec.h"
#include "protocol/messages/stream_messages.h"
#include "server/config/game_files/game_loader.h"
#include "server/config/toml/table_reader.h"

namespace throng {
namespace {

// A kind of table, and the keys in each that may change, with all that is below them. Whether a new value
// keeps the game's shape is for FindChangeOfShape to say.
const std::map<std::string, std::vector<std::string>>& LiveKeys() {
  static const std::map<std::string, std::vector<std::string>> keys{
      {"abilities", {"cooldown", "cost", "drain", "range", "maxtargets", "syncdelay", "montage"}},
      {"attacks", {"montage", "shape", "maxtargets", "cost", "damage", "charge"}},
      {"attributes", {"default"}},
      {"effects", {"duration", "period", "maxstacks", "modifiers"}},
      {"montages",
       {"length", "blendin", "blendout", "timesensitive", "control", "canturn", "sections", "actions",
        "moves", "rootmotion"}},
      {"types",
       {"attributes", "globalcooldown", "movement.runspeed", "movement.acceleration", "movement.jumpspeed",
        "movement.gravity", "projectile.speed", "projectile.gravity", "projectile.radius",
        "projectile.life"}}};
  return keys;
}

// Such as abilities.dash.cost.mana.
bool IsLiveKey(const std::string& folded) {
  const size_t kind_end = folded.find('.');
  const size_t name_end = folded.find('.', kind_end + 1);
  const auto keys = LiveKeys().find(folded.substr(0, kind_end));
  return keys != LiveKeys().end() && name_end != std::string::npos &&
         std::ranges::any_of(keys->second,
                             [rest = folded.substr(name_end + 1) + "."](const std::string& key) {
                               return rest.starts_with(key + ".");
                             });
}

bool IsSameValue(const Node& a, const Node& b) {
  const auto is_same_child = [](const Node& x, const Node& y) {
    return Fold(x.key) == Fold(y.key) && IsSameValue(x, y);
  };
  return a.kind == b.kind && a.value == b.value && std::ranges::equal(a.children, b.children, is_same_child);
}

// The tables of all files, as one.
struct KeyTree {
  std::string key;  // as it was last written
  std::string place;
  std::array<const Node*, 2> versions{};  // running and saved
  std::map<std::string, KeyTree> children;

  void Add(size_t version, const Node& node, const std::string& file) {
    versions[version] = &node;
    place = file + ":" + std::to_string(node.line);
    if (node.kind != Node::Kind::kTable) return;
    for (const Node& child : node.children) {
      KeyTree& branch = children[Fold(child.key)];
      branch.key = (key.empty() ? "" : key + ".") + ShowKey(child.key);
      branch.Add(version, child, file);
    }
  }

  // Of a table that is new or gone, it lists just the table.
  void ListChanges(std::vector<const KeyTree*>& changes) const {
    const auto [was, is] = versions;
    const bool stays = was != nullptr && is != nullptr;
    if (stays && was->kind == Node::Kind::kTable && is->kind == Node::Kind::kTable) {
      for (const auto& [name, child] : children) child.ListChanges(changes);
    } else if (!stays || !IsSameValue(*was, *is)) {
      changes.push_back(this);
    }
  }
};

struct ChangedKey {
  std::string key;
  std::string place;
};

// The keys that have changed, or an error that names those that cannot.
Result<std::vector<ChangedKey>> CompareKeys(const std::filesystem::path& folder, const FileTexts& running,
                                            const FileTexts& saved) {
  std::deque<Node> documents;
  KeyTree root;
  for (const size_t version : {0, 1}) {
    for (const auto& [name, text] : version == 0 ? running : saved) {
      Result<Node> document = ParseDocument(text, folder / name);
      if (!document) return document.GetError();
      root.Add(version, documents.emplace_back(std::move(*document)), folder / name);
    }
  }
  std::vector<const KeyTree*> changes;
  root.ListChanges(changes);
  std::vector<ChangedKey> keys;
  Problems problems;
  for (const KeyTree* change : changes) {
    keys.push_back({change->key, change->place});
    const char* verb = change->versions[0] == nullptr ? " is new" : " has changed";
    if (!IsLiveKey(Fold(change->key)))
      problems.Add(change->place + ": " + change->key + (change->versions[1] == nullptr ? " is gone" : verb) +
                   ", which needs a restart");
  }
  if (problems.Count() > 0) return problems.ToError();
  return keys;
}

// The keys may change, but this table's new values have another shape.
Error ExplainShape(const std::string& table, const std::vector<ChangedKey>& changes) {
  const std::string kind = table.substr(0, table.find('.'));
  std::string suspects;
  for (const auto& [key, place] : changes) {
    if (Fold(key).starts_with(Fold(table) + ".") || (kind == "Tags" && Fold(key).ends_with(".actions")))
      suspects += (suspects.empty() ? place + ": " : " or ") + key;
  }
  if (suspects.empty()) return Error{"the order of the " + kind + " has changed, which needs a restart"};
  return Error{suspects +
               (kind == "Tags" ? " changes the game's tags, or their order"
                               : " has changed in more than its numbers") +
               ", which needs a restart"};
}

}  // namespace

Result<LiveGame::Change> LiveGame::Adopt(const FileTexts& documents) {
  if (!texts_.geometry) texts_.geometry = PackGeometry(running_.definition);
  GameTexts saved{documents, texts_.scripts, texts_.geometry};
  // A new table may name a new script, so the scripts are as they are now.
  if (Result<FileTexts> scripts = ReadScripts(folder_)) saved.scripts.merge(*scripts);
  Result<GameContent> game = LoadGame(folder_, saved, running_.definition.tags);
  if (!game) return game.GetError();
  const Result<std::vector<ChangedKey>> keys = CompareKeys(folder_, texts_.documents, documents);
  if (!keys) return keys.GetError();
  if (const std::optional<std::string> table = FindChangeOfShape(running_.definition, game->definition))
    return ExplainShape(*table, *keys);
  if (std::tie(game->game_script, game->type_scripts, game->ability_scripts) !=
      std::tie(running_.game_script, running_.type_scripts, running_.ability_scripts))
    return Error{"a Script now names another file, which needs a restart"};

  const message::Welcome tuned{message::WelcomeTo(std::move(game->definition)).game};
  if (EncodeServerMessage(tuned).size() > kMaxTuningBytes)
    return Error{"the game's definition is over " + std::to_string(kMaxTuningBytes >> 20) +
                 " MiB, so any change needs a restart"};
  texts_.documents = documents;
  Change change{.numbers = keys->empty() ? nullptr : tuned.game};
  for (const ChangedKey& changed : *keys) change.keys.push_back(changed.key);
  return change;
}

}  // namespace throng
