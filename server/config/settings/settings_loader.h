// Works out the settings. A flag beats the environment, which beats the file, which beats the default.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/base/result.h"
#include "server/config/settings/game_settings.h"
#include "server/config/settings/settings.h"

namespace throng {

struct SettingSources {
  std::string file;                                // or empty
  std::vector<std::string> flags;                  // each Key.Path=VALUE
  std::map<std::string, std::string> environment;  // the variables that start with THRONG_
};

struct LoadedSettings {
  Settings effective;
  Settings from_file;                                 // before flags and variables
  std::map<std::string_view, std::string> overrides;  // by key: the flag or variable that decides it
  std::vector<GivenSetting> for_game;
};

std::map<std::string, std::string> ReadEnvironment();

// An error has one line for each problem. The second form takes the file as already parsed.
Result<LoadedSettings> LoadSettings(const SettingSources& sources);
Result<LoadedSettings> LoadSettings(const SettingSources& sources, const Node& document);

// Only warnings, because Kubernetes sets such variables for any service whose name starts with "throng".
std::vector<std::string> UnknownVariableWarnings(const SettingSources& sources,
                                                 std::span<const ValueType> game_settings);

// Whether the text is an IPv4 address of this machine alone.
bool IsLoopback(const std::string& address);

// THRONG_SERVER_PORT for Server.Port.
std::string VariableFor(std::string_view key);

}  // namespace throng
