#include "server/config/settings/settings.h"

#include <array>

#include "common/base/overloaded.h"
#include "common/base/secrets.h"
#include "common/base/text.h"
#include "common/game/relevancy.h"
#include "server/config/settings/game_settings.h"

namespace throng {
namespace {

constexpr auto kLogLevels = std::to_array<std::string_view>({"debug", "info", "warning", "error"});
constexpr auto kLogFormats = std::to_array<std::string_view>({"text", "json"});

// A secret that was written in place of its file's name must not reach a log.
constexpr const char* kHiddenPath = "(a path)";

constexpr auto kDeclarations = std::to_array<SettingDeclaration>({
    {.key = "FormatVersion",
     .field = &Settings::format_version,
     .initial = "1",
     .min = 1,
     .max = 1,
     .help = "The version of this file's format."},
    {.key = "Server.Address",
     .field = &Settings::address,
     .initial = "127.0.0.1",
     .help = "The IPv4 address to listen on; 0.0.0.0 is all of them."},
    {.key = "Server.Port",
     .field = &Settings::port,
     .initial = "7777",
     .max = 65535,
     .help = "The UDP port; 0 picks a free one, which the log names."},
    {.key = "Server.WebSocketPort",
     .field = &Settings::websocket_port,
     .initial = "-1",
     .min = -1,
     .max = 65535,
     .help = "The TCP port for browsers; -1 is none, and 0 picks a free one, which the log names."},
    {.key = "Server.MaxClients",
     .field = &Settings::max_clients,
     .initial = "10000",
     .min = 1,
     .max = 50'000,
     .help = "Clients beyond this many are told that the server is full."},
    {.key = "Server.Shards",
     .field = &Settings::shards,
     .initial = "0",
     .max = 64,
     .help = "Threads that serve clients; 0 is one fewer than the cores, from 1 to 16."},
    {.key = "Server.ShedLoad",
     .field = &Settings::shed_load,
     .initial = "true",
     .help = "Whether an overloaded server refuses joins and slows the far levels."},
    {.key = "Server.DrainSeconds",
     .field = &Settings::drain_seconds,
     .initial = "300",
     .max = 86'400,
     .live = true,
     .help = "How long a draining server waits for its players to leave."},
    {.key = "Server.DrainOnSigterm",
     .field = &Settings::drain_on_sigterm,
     .initial = "false",
     .live = true,
     .help = "Whether the first SIGTERM drains the server instead of stopping it."},
    {.key = "Server.EmptySeconds",
     .field = &Settings::empty_seconds,
     .initial = "60",
     .max = 86'400,
     .live = true,
     .help = "How long a server that Agones has allocated stands empty before it ends; 0 is for ever."},
    {.key = "WebSocket.Addresses",
     .field = &Settings::websocket_addresses,
     .initial = "",
     .help = "IPv4 and IPv6 addresses to listen on. With none: Server.Address, and ::1 for 127.0.0.1 or :: "
             "for 0.0.0.0."},
    {.key = "WebSocket.Origins",
     .field = &Settings::origins,
     .initial = "",
     .help = "The sites whose pages may connect, besides those from loopback."},
    {.key = "WebSocket.Proxies",
     .field = &Settings::proxies,
     .initial = "",
     .help = "Addresses or networks whose X-Forwarded-For is believed."},
    {.key = "WebSocket.CertificateFile",
     .field = &Settings::certificate_file,
     .initial = "",
     .help = "A PEM chain. With one, the port speaks TLS. Its contents are live."},
    {.key = "WebSocket.KeyFile",
     .field = &Settings::certificate_key_file,
     .initial = "",
     .help = "That certificate's private key. Its contents are live."},
    {.key = "PlayerClient.Networking.NumInForeground",
     .field = &Settings::foreground_cap,
     .initial = "50",
     .max = kMaxForegroundCap,
     .live = true,
     .help = "How many of the nearest ProximityBased actors a client gets at 60 Hz."},
    {.key = "PlayerClient.Networking.NumInMidground",
     .field = &Settings::midground_cap,
     .initial = "500",
     .max = kMaxMidgroundCap,
     .live = true,
     .help = "How many of the next nearest it gets at 30 Hz."},
    {.key = "PlayerClient.Networking.MaxKbitPerSecond",
     .field = &Settings::max_kbit_per_second,
     .initial = "2000",
     .min = 64,
     .max = 100'000,
     .live = true,
     .help = "The most that one client is sent. It paces the join, and slows the far levels first."},
    {.key = "PlayerClient.Networking.MaxNumInForeground",
     .field = &Settings::max_foreground_cap,
     .initial = "0",
     .max = kMaxForegroundCap,
     .live = true,
     .help = "How far a client may raise its own foreground cap, in any group; 0 lets it only lower it."},
    {.key = "PlayerClient.Networking.MaxNumInMidground",
     .field = &Settings::max_midground_cap,
     .initial = "0",
     .max = kMaxMidgroundCap,
     .live = true,
     .help = "The same for the midground."},
    {.key = "PlayerClient.Networking.MaxPriorities",
     .field = &Settings::max_priorities,
     .initial = "0",
     .max = 1024,
     .live = true,
     .help = "How many actors, at any distance, a client may give a priority; 0 allows none."},
    {.key = "PlayerClient.Networking.MaxOrigins",
     .field = &Settings::max_origins,
     .initial = "0",
     .max = 64,
     .live = true,
     .help = "How many origins a client may push besides its own actors; 0 keeps it to those."},
    {.key = "Game.Path", .field = &Settings::game_path, .initial = "arena", .help = "The game folder."},
    {.key = "Game.Seed",
     .field = &Settings::seed,
     .initial = "0",
     .max = INT32_MAX,
     .help = "Seeds spawn points and the scripts' randomness; 0 picks a seed, which the log names."},
    {.key = "Scripts.MaxInstructions",
     .field = &Settings::max_instructions,
     .initial = "1000000",
     .min = 10'000,
     .max = 1'000'000'000,
     .help = "The budget of one call into Lua."},
    {.key = "Scripts.MaxMegabytes",
     .field = &Settings::max_script_megabytes,
     .initial = "64",
     .min = 1,
     .max = 16'384,
     .help = "The memory of all scripts together."},
    {.key = "Auth.TokenKeyFile",
     .field = &Settings::token_key_file,
     .initial = "",
     .help = "HS256 secrets, one on each line. With any, a client needs a token. Its contents are live."},
    {.key = "Auth.ServerKeyFile",
     .field = &Settings::server_key_file,
     .initial = "",
     .help = "The key that clients pin. Without one, each start has a new key."},
    {.key = "Auth.Audience",
     .field = &Settings::audience,
     .initial = "throng",
     .help = "What a token's aud must be."},
    {.key = "Auth.MaxTokenSeconds",
     .field = &Settings::max_token_seconds,
     .initial = "86400",
     .min = 1,
     .max = 31'622'400,
     .help = "The longest life of a token, from its iat to its exp."},
    {.key = "Auth.AllowAnonymous",
     .field = &Settings::allow_anonymous,
     .initial = "false",
     .help = "Lets anyone play without a token. Any address but loopback needs this or a TokenKeyFile."},
    {.key = "Admin.Address",
     .field = &Settings::admin_address,
     .initial = "127.0.0.1",
     .help =
         "The IPv4 address of the admin port. Beyond loopback, all but health and metrics needs a token."},
    {.key = "Admin.Port",
     .field = &Settings::admin_port,
     .initial = "7778",
     .max = 65535,
     .help = "Its TCP port; 0 picks a free one, which the log names."},
    {.key = "Admin.TokenFile",
     .field = &Settings::admin_token_file,
     .initial = "",
     .help = "Bearer tokens, one on each line. With any, loopback needs one too."},
    {.key = "Backend.TimeoutSeconds",
     .field = &Settings::request_seconds,
     .initial = "10",
     .min = 1,
     .max = 600,
     .help = "The time for a script's request, with its wait in the queue."},
    {.key = "Backend.MaxPending",
     .field = &Settings::max_pending_requests,
     .initial = "16384",
     .min = 1,
     .max = 262'144,
     .help = "How many requests to one service may be unanswered."},
    {.key = "Backend.MaxConnections",
     .field = &Settings::max_connections,
     .initial = "128",
     .min = 1,
     .max = 4096,
     .help = "How many requests to one service are out at once."},
    {.key = "Backend.ShutdownSeconds",
     .field = &Settings::shutdown_seconds,
     .initial = "15",
     .min = 1,
     .max = 600,
     .live = true,
     .help = "How long a stopping server waits for its last requests."},
    {.key = "Log.Level",
     .field = &Settings::log_level,
     .initial = "info",
     .choices = kLogLevels,
     .live = true,
     .help = "The least that is logged: debug, info, warning or error."},
    {.key = "Log.Format",
     .field = &Settings::log_format,
     .initial = "text",
     .choices = kLogFormats,
     .help = "Each line is text, or json: an object of time, level and message."},
    {.key = "Recording.Folder",
     .field = &Settings::recording_folder,
     .initial = "",
     .help = "With one, each run is recorded to a new file there."},
    {.key = "Recording.MaxMegabytes",
     .field = &Settings::max_recording_megabytes,
     .initial = "4096",
     .min = 1,
     .max = 10'000'000,
     .help = "A recording stops at this size."},
    {.key = "LoadTest.Crowd",
     .field = &Settings::crowd,
     .initial = "0",
     .max = 60'000,
     .help = "Server-owned actors of the pawn's type, wandering around the origin."},
    {.key = "LoadTest.Trace",
     .field = &Settings::trace,
     .initial = "",
     .help = "A trace file for the crowd to follow. With a Crowd of 0, it has one actor for each person."},
});

}  // namespace

std::span<const SettingDeclaration> SettingDeclarations() { return kDeclarations; }

BackendOptions BackendOptionsOf(const Settings& settings) {
  BackendOptions options{.max_pending = static_cast<size_t>(settings.max_pending_requests)};
  for (const Service& service : settings.services) options.services.push_back(service.name);
  return options;
}

Record ListSettings(const Settings& settings) {
  Record all;
  for (const SettingDeclaration& setting : kDeclarations)
    all.push_back({std::string(setting.key), setting.Get(settings)});
  for (const Service& service : settings.services) {
    all.push_back({service.Key("Url"), HideSecrets(service.url)});
    all.push_back({service.Key("TokenFile"), std::string(service.token_file.empty() ? "" : kHiddenPath)});
  }
  return all;
}

Value SettingDeclaration::Get(const Settings& settings) const {
  const bool is_secret = key.ends_with("File");
  const Overloaded get{
      [](bool flag) { return Value{flag}; }, [](int number) { return Value{int64_t{number}}; },
      [](const std::vector<std::string>& items) { return Value{List(items.begin(), items.end())}; },
      [&](const auto& text) { return Value{is_secret && !text.empty() ? kHiddenPath : std::string(text)}; }};
  return std::visit([&](auto member) { return get(settings.*member); }, field);
}

std::string SettingDeclaration::Show(const Settings& settings) const { return ShowSetting(Get(settings)); }

void SettingDeclaration::Copy(const Settings& from, Settings& to) const {
  std::visit([&](auto member) { to.*member = from.*member; }, field);
}

bool SettingDeclaration::Differs(const Settings& a, const Settings& b) const {
  return std::visit([&](auto member) { return a.*member != b.*member; }, field);
}

}  // namespace throng
