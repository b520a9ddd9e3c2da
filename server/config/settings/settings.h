// The daemon's settings. settings.cpp declares each one's key, default, range and help.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "server/config/settings/services.h"
#include "server/content/script_options.h"

namespace throng {

struct Settings {  // NOLINT(clang-analyzer-optin.performance.Padding): in the order of the keys
  int format_version{};
  std::string address;
  int port{};
  int websocket_port{};
  int max_clients{};
  int shards{};
  int tick_threads{};
  bool shed_load{};
  int drain_seconds{};
  bool drain_on_sigterm{};
  int empty_seconds{};
  std::vector<std::string> websocket_addresses;
  std::vector<std::string> origins;
  std::vector<std::string> proxies;
  std::filesystem::path certificate_file;
  std::filesystem::path certificate_key_file;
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
  int max_token_seconds{};
  bool allow_anonymous{};
  std::string admin_address;
  int admin_port{};
  std::filesystem::path admin_token_file;
  std::vector<Service> services;
  int request_seconds{};
  int max_pending_requests{};
  int max_connections{};
  int shutdown_seconds{};
  std::string role;
  std::string cluster_url;
  std::string cluster_name;
  std::string public_address;
  std::string public_url;
  std::string region;
  std::string cluster_user;
  std::filesystem::path cluster_password_file;
  std::filesystem::path cluster_credentials_file;
  std::filesystem::path cluster_ca_file;
  std::filesystem::path cluster_certificate_file;
  std::filesystem::path cluster_key_file;
  bool allow_insecure_broker{};
  std::string log_level;
  std::string log_format;
  std::filesystem::path recording_folder;
  int max_recording_megabytes{};
  int crowd{};
  std::filesystem::path trace;

  bool IsWorld() const { return role == "World"; }
  bool IsEdge() const { return role == "Edge"; }
  bool operator==(const Settings&) const = default;
};

inline ScriptLimits ScriptLimitsOf(const Settings& settings) {
  return {settings.max_instructions, static_cast<size_t>(settings.max_script_megabytes) << 20};
}

// They lead nowhere until the caller fills in the functions.
BackendOptions BackendOptionsOf(const Settings& settings);

// By key, with nothing that could be a secret.
Record ListSettings(const Settings& settings);

struct SettingDeclaration {
  using Field = std::variant<bool Settings::*, int Settings::*, std::string Settings::*,
                             std::filesystem::path Settings::*, std::vector<std::string> Settings::*>;

  std::string_view key;
  Field field;
  std::string_view initial;  // as it would be written after --set
  int min = 0;
  int max = 0;
  std::span<const std::string_view> choices;  // of a string, if it is not free
  bool live = false;
  std::string_view help;

  // The value, and the same as a TOML file would have it.
  Value Get(const Settings& settings) const;
  std::string Show(const Settings& settings) const;
  void Copy(const Settings& from, Settings& to) const;
  bool Differs(const Settings& a, const Settings& b) const;
};

std::span<const SettingDeclaration> SettingDeclarations();

}  // namespace throng
