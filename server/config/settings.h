// The daemon's settings. settings.cpp declares each one's key, default, range and help.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "server/scripting/script_options.h"

namespace throng {

struct Settings {
  int format_version{};
  std::string address;
  int port{};
  int max_clients{};
  int shards{};
  bool shed_load{};
  int foreground_cap{};
  int midground_cap{};
  int max_kbit_per_second{};
  int max_foreground_cap{};
  int max_midground_cap{};
  int max_priorities{};
  int max_origins{};
  std::filesystem::path game_path;
  int seed{};
  int max_instructions{};
  int max_script_megabytes{};
  std::filesystem::path token_key_file;
  std::filesystem::path server_key_file;
  std::string audience;
  bool allow_anonymous{};
  int crowd{};
  std::filesystem::path trace;

  bool operator==(const Settings&) const = default;
};

inline ScriptLimits ScriptLimitsOf(const Settings& settings) {
  return {settings.max_instructions, static_cast<size_t>(settings.max_script_megabytes) << 20};
}

struct SettingDeclaration {
  using Field = std::variant<bool Settings::*, int Settings::*, std::string Settings::*,
                             std::filesystem::path Settings::*>;

  std::string_view key;
  Field field;
  std::string_view initial;  // as it would be written after --set
  int min = 0;
  int max = 0;
  bool live = false;
  std::string_view help;

  // The value as a TOML file would have it.
  std::string Show(const Settings& settings) const;
  void Copy(const Settings& from, Settings& to) const;
  bool Differs(const Settings& a, const Settings& b) const;
};

std::span<const SettingDeclaration> SettingDeclarations();

}  // namespace throng
