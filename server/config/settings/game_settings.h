// The live settings that a game declares for itself, and the values that an operator gives them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/values/value_type.h"
#include "server/config/toml/document.h"

namespace throng {

inline constexpr std::string_view kGameSettingsTable = "Game.Settings";

// Settings are read before the game is, so these wait to be checked.
struct GivenSetting {
  enum class Source : uint8_t { kFile, kVariable, kFlag };

  std::string name;
  Node value;  // text, unless it is from the file
  Source source{};
  std::string origin;
};

// One value for each declaration. A later one that is given beats an earlier. An error has one line for each
// problem.
Result<std::vector<Value>> ResolveGameSettings(std::span<const ValueType> declared,
                                               std::span<const GivenSetting> given);

// A flag's or a variable's text, as the value that a file would have had.
Node InterpretText(std::string_view text, ValueKind kind);

// As a TOML file would have it.
std::string ShowSetting(const Value& value);

inline std::string KeyOfGameSetting(const std::string& name) {
  return std::string(kGameSettingsTable) + "." + name;
}

}  // namespace throng
