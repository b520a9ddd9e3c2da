// `throng check`: reads and runs all that the daemon would at its start, and opens no port.
#include <fmt/format.h>

#include <iostream>

#include "common/base/text.h"
#include "server/auth/key_ring.h"
#include "server/config/game_files/game_loader.h"
#include "server/config/settings/live_settings.h"
#include "server/crowd/trace.h"
#include "server/server.h"
#include "tools/commands.h"

namespace throng {
namespace {

// The daemon would log an error in a hook and go on. Here it fails the check.
Result<> TryStart(const GameContent& game, const LiveSettings& live) {
  std::string errors;
  const std::string folder = live.Current().game_path.string() + ": ";
  const auto log = [&](Severity severity, const std::string& line) {
    if (severity == Severity::kWarning) std::cerr << "warning: " << line << '\n';
    if (severity == Severity::kError) errors += (errors.empty() ? "" : "\n") + folder + line;
  };
  const ServerOptions options{
      .seed = static_cast<uint64_t>(live.Current().seed),
      .scripts = {ScriptLimitsOf(live.Current()), live.GameValues(), log, BackendOptionsOf(live.Current())}};
  if (const Result<> started = Server(game, options, {}).Start(); !started)
    log(Severity::kError, started.GetError().message);
  if (!errors.empty()) return Error{errors};
  return {};
}

// Without the further variants of each.
std::vector<const ActorType*> DeclaredTypes(const GameDefinition& game) {
  std::vector<const ActorType*> types;
  for (const ActorType& type : game.types) {
    if (types.empty() || types.back()->name != type.name) types.push_back(&type);
  }
  return types;
}

void WarnOfMinimumLevels(const GameDefinition& game) {
  for (const ActorType* type : DeclaredTypes(game)) {
    if (type->minimum_level == Level::kBackground || type->group == kAlwaysForeground) continue;
    std::cerr << fmt::format(
        "warning: Types.{}.MinimumLevel defeats the caps of {}: every client gets all such actors in the "
        "{}\n",
        type->name, game.groups[IndexOf(type->group)].name, NameOf(type->minimum_level));
  }
}

void Summarise(const std::string& config, const LiveSettings& live) {
  std::cout << config << " is valid\n";
  for (const auto& [key, value] : live.List())
    std::cout << fmt::format("  {} = {}\n", key, ShowSetting(value));
}

void Summarise(const GameContent& game) {
  std::cout << "The game " << Quote(game.definition.name) << " is valid\n";
  for (const ActorType* type : DeclaredTypes(game.definition)) {
    std::cout << fmt::format("  type {}, with {} properties, {} RPCs and {} abilities\n", type->name,
                             type->properties.size(), type->rpcs.size(), type->kit.abilities.size());
  }
  for (const AbilityDefinition& ability : game.definition.abilities)
    std::cout << fmt::format("  ability {}, with a cooldown of {} s\n", ability.name,
                             ToSeconds(ability.cooldown));
  for (const MontageDefinition& montage : game.definition.montages)
    std::cout << fmt::format("  montage {}, with {} steps and {} actions\n", montage.name, montage.length,
                             montage.actions.size());
  for (const MapDefinition& map : game.maps)
    std::cout << fmt::format("  map {}, with {} actors\n", map.name, map.actors.size());
}

}  // namespace

Result<int> RunCheck(const std::string& config, const std::vector<std::string>& flags) {
  const SettingSources sources{config, flags, ReadEnvironment()};
  Result<LiveSettings> live = LiveSettings::Start(sources);
  if (!live) return live.GetError();
  const Result<KeyRing> keys = KeyRing::Open(live->Current());
  if (!keys) return keys.GetError();
  if (const std::optional<std::string> warning = keys->Warning())
    std::cerr << "warning: " << *warning << '\n';
  // An edge gets the game from its world.
  if (live->Current().IsEdge()) {
    Summarise(config, *live);
    return EXIT_SUCCESS;
  }
  const Result<GameContent> game = LoadGame(live->Current().game_path);
  if (!game) return game.GetError();
  for (const std::string& warning : UnknownVariableWarnings(sources, game->settings))
    std::cerr << warning << '\n';
  if (const Result<> declared = live->Declare(game->settings); !declared) return declared.GetError();
  if (const Result<> started = TryStart(*game, *live); !started) return started.GetError();
  if (!live->Current().trace.empty()) {
    if (const Result<Trace> trace = ReadTrace(live->Current().trace); !trace) return trace.GetError();
  }
  WarnOfMinimumLevels(game->definition);
  Summarise(config, *live);
  Summarise(*game);
  return EXIT_SUCCESS;
}

}  // namespace throng
