// `throng check`: reads all that the daemon would read at its start, and starts nothing.
#include <fmt/format.h>

#include <iostream>

#include "common/text.h"
#include "server/config/game_loader.h"
#include "server/config/settings_loader.h"
#include "server/crowd/trace.h"
#include "tools/commands.h"

namespace throng {

Result<int> RunCheck(const std::string& config, const std::vector<std::string>& flags) {
  const SettingSources sources{config, flags, ReadEnvironment()};
  for (const std::string& warning : UnknownVariableWarnings(sources)) std::cerr << warning << '\n';
  const Result<LoadedSettings> loaded = LoadSettings(sources);
  if (!loaded) return loaded.GetError();
  const Settings& settings = loaded->effective;
  const Result<GameDefinition> game = LoadGame(settings.game_path);
  if (!game) return game.GetError();
  if (!settings.trace.empty()) {
    if (const Result<Trace> trace = ReadTrace(settings.trace); !trace) return trace.GetError();
  }

  for (const ActorType& type : game->types) {
    if (type.minimum_level == Level::kBackground || type.group == kAlwaysForeground) continue;
    std::cerr << fmt::format(
        "warning: Types.{}.MinimumLevel defeats the caps of {}: every client gets all such actors in the "
        "{}\n",
        type.name, game->groups[IndexOf(type.group)].name, NameOf(type.minimum_level));
  }

  std::cout << config << " is valid\n";
  for (const SettingDeclaration& setting : SettingDeclarations()) {
    std::cout << fmt::format("  {} = {}\n", setting.key, setting.Show(settings));
  }
  std::cout << "The game " << Quote(game->name) << " is valid\n";
  for (const ActorType& type : game->types) {
    std::cout << fmt::format("  type {}, with {} properties and {} abilities\n", type.name,
                             type.properties.size(), type.abilities.size());
  }
  for (const AbilityDefinition& ability : game->abilities) {
    std::cout << fmt::format("  ability {}, with a cooldown of {} ticks\n", ability.name,
                             ability.cooldown_ticks);
  }
  return EXIT_SUCCESS;
}

}  // namespace throng
