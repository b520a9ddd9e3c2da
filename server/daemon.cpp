#include "server/daemon.h"

#include <asio/io_context.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>
#include <pthread.h>
#include <sched.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <random>

#include "common/text.h"
#include "protocol/enet_transport.h"
#include "server/config/game_folder.h"
#include "server/config/game_loader.h"
#include "server/config/live_settings.h"
#include "server/crowd/crowd.h"
#include "server/key_ring.h"
#include "server/net/udp_port.h"
#include "server/server.h"
#include "server/tick_thread.h"

namespace throng {
namespace {

using namespace std::chrono_literals;

// A shard reads its sockets a few times a frame: waking for each datagram would cost four times as much.
constexpr Duration kReceiveInterval = 4ms;

// How long a shutdown waits for clients to acknowledge it.
constexpr Duration kFarewellLimit = 1s;

constexpr Duration kStatusInterval = 10s;
constexpr int kMaxAutomaticShards = 16;

ViewSettings ViewSettingsOf(const Settings& settings) {
  return {settings.foreground_cap,     settings.midground_cap,     settings.max_kbit_per_second,
          settings.max_foreground_cap, settings.max_midground_cap, settings.max_priorities,
          settings.max_origins};
}

int ShardCount(const Settings& settings) {
  if (settings.shards > 0) return settings.shards;
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return std::clamp(CPU_COUNT(&cores) - 1, 1, kMaxAutomaticShards);
}

void ServeShard(const std::stop_token& stop, Shard& shard, bool sheds_load) {
  pthread_setname_np(pthread_self(), "shard");
  Duration work{};
  const auto serve = [&] {
    shard.AwaitFrame(kReceiveInterval);
    const Instant start = ReadClock();
    shard.Receive(start);
    const bool had_frame = shard.Replicate();
    shard.Flush();
    work += ReadClock() - start;
    if (had_frame && sheds_load) shard.NoteLoad(std::exchange(work, {}));
  };
  while (!stop.stop_requested()) serve();
  shard.Close(DisconnectReason::kShutdown);
  for (const Instant limit = ReadClock() + kFarewellLimit; shard.HasConnections() && ReadClock() < limit;)
    serve();
}

void LogForScripts(Severity severity, const std::string& line) {
  constexpr std::array kLogLevels{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  spdlog::log(kLogLevels[IndexOf(severity)], "{}", line);
}

// What the tick thread tells the main thread.
struct WorldStatus {
  std::atomic<size_t> actors = 0;
  std::atomic<uint64_t> refusals = 0;
  std::atomic<uint64_t> script_failures = 0;
};

// The main thread's work: signals, the config file, the scripts and the status line.
class Supervisor {
 public:
  Supervisor(LiveSettings& settings, KeyRing& keys) : settings_(settings), keys_(keys) {}

  void Run(Server& server, ScriptWatch& scripts, const TickThread& tick, const WorldStatus& status) {
    AwaitSignal(server);
    Every(watch_timer_, FileWatch::kPollInterval, [&] {
      Apply(settings_.Poll(ReadClock()), server);
      PollKeys(server);
    });
    Every(script_timer_, ScriptWatch::kPollInterval, [&] { PollScripts(scripts, server); });
    Every(status_timer_, kStatusInterval, [&] { ReportStatus(server, tick, status); });
    io_.run();
  }

 private:
  void Every(asio::steady_timer& timer, Duration interval, std::function<void()> work) {
    timer.expires_after(interval);
    timer.async_wait([this, &timer, interval, work = std::move(work)](const asio::error_code& error) mutable {
      if (error) return;
      work();
      Every(timer, interval, std::move(work));
    });
  }

  void AwaitSignal(Server& server) {
    signals_.async_wait([&](const asio::error_code& error, int signal) {
      if (error) return;
      if (signal == SIGHUP) {
        Apply(settings_.Reload(), server);
        AwaitSignal(server);
      } else {
        spdlog::info("{} received, shutting down", signal == SIGTERM ? "SIGTERM" : "SIGINT");
        io_.stop();
      }
    });
  }

  void Apply(const ReloadReport& report, Server& server) const {
    for (const std::string& line : report.notes) spdlog::info("{}", line);
    for (const std::string& line : report.warnings) spdlog::warn("{}", line);
    for (const std::string& line : report.errors) spdlog::error("{}", line);
    if (report.notes.empty()) return;
    server.SetViewSettings(ViewSettingsOf(settings_.Current()));
    server.SetGameSettings(settings_.GameValues());
  }

  void PollKeys(Server& server) {
    const std::optional<Result<>> saved = keys_.Poll(ReadClock());
    if (!saved) return;
    if (!*saved) return spdlog::error("keeping the running keys: {}", saved->GetError().message);
    server.SetTokenKeys(keys_.Options().token_keys);
    spdlog::info("reloaded Auth.TokenKeyFile: valid keys now number {}", keys_.Options().token_keys.size());
    if (const std::optional<std::string> warning = keys_.Warning()) spdlog::warn("{}", *warning);
  }

  static void PollScripts(ScriptWatch& scripts, Server& server) {
    std::optional<Result<ScriptSources>> saved = scripts.Poll();
    if (saved && *saved) server.ReloadScripts(std::move(**saved));
    if (saved && !*saved) spdlog::error("keeping the running scripts: {}", saved->GetError().message);
  }

  // Silent while the server is empty and on time.
  void ReportStatus(const Server& server, const TickThread& tick, const WorldStatus& status) {
    const uint64_t wakes = tick.Wakes() - std::exchange(wakes_reported_, tick.Wakes());
    const uint64_t overruns = tick.Overruns() - std::exchange(overruns_reported_, tick.Overruns());
    if (server.ClientCount() == 0 && overruns == 0) return;
    spdlog::info(
        "{} clients, {} actors, {} of {} frames overran; so far {} requests refused, {} script errors",
        server.ClientCount(), status.actors.load(), overruns, wakes, status.refusals.load(),
        status.script_failures.load());
  }

  LiveSettings& settings_;
  KeyRing& keys_;
  asio::io_context io_;
  asio::signal_set signals_{io_, SIGTERM, SIGINT, SIGHUP};
  asio::steady_timer watch_timer_{io_};
  asio::steady_timer script_timer_{io_};
  asio::steady_timer status_timer_{io_};
  uint64_t wakes_reported_ = 0;
  uint64_t overruns_reported_ = 0;
};

ServerOptions OptionsFor(const LiveSettings& live, const KeyRing& keys) {
  const Settings& settings = live.Current();
  return {.max_clients = settings.max_clients,
          .views = ViewSettingsOf(settings),
          .seed = settings.seed != 0 ? static_cast<uint32_t>(settings.seed)
                                     : std::random_device()() % INT32_MAX + 1,
          .scripts = {ScriptLimitsOf(settings), live.GameValues(), LogForScripts},
          .auth = keys.Options()};
}

Result<> Serve(const Settings& settings, const ServerOptions& options, GameContent game,
               std::unique_ptr<Workload> workload, const UdpPort& port, Supervisor& supervisor) {
  std::vector<Transport*> transports;
  transports.reserve(port.transports.size());
  for (const auto& transport : port.transports) transports.push_back(transport.get());
  ScriptWatch scripts(settings.game_path, game.sources);
  Server server(std::move(game), options, transports);
  if (const Result<> started = server.Start(); !started)
    return Error{settings.game_path.string() + ": " + started.GetError().message};
  World& world = server.GetWorld();
  Crowd crowd(world, std::move(workload));
  crowd.Spawn(crowd.Vacancies());
  const std::string summary =
      fmt::format("game {}, {} actors, {} shard{}, seed {}", Quote(world.Game().name), world.ActorCount(),
                  transports.size(), transports.size() == 1 ? "" : "s", options.seed);

  WorldStatus status;
  const TickThread tick([&](Instant due) {
    const Instant start = ReadClock();
    server.Simulate();
    crowd.Step();
    server.Publish(due);
    if (settings.shed_load && server.NoteLoad(ReadClock() - start))
      spdlog::warn("the tick {}", server.IsOverloaded()
                                      ? "is overloaded: joins are refused, and the far levels' rates halved"
                                      : "has recovered");
    const auto [writes, calls, poses] = server.GetSimulation().Refused();
    status.actors = world.ActorCount();
    status.refusals = writes + calls + poses;
    status.script_failures = server.Scripts().Failures();
  });
  std::vector<std::jthread> shards;
  for (const auto& shard : server.Shards())
    shards.emplace_back(ServeShard, std::ref(*shard), settings.shed_load);

  spdlog::info("server key {}{}", ToHex(server.PublicKey()),
               options.auth.server_key ? "" : " (for this start only: there is no Auth.ServerKeyFile)");
  spdlog::info("listening on {}:{} ({})", settings.address, port.port, summary);
  supervisor.Run(server, scripts, tick, status);
  for (std::jthread& shard : shards) shard.request_stop();
  return {};
}

}  // namespace

Result<> RunDaemon(const SettingSources& sources) {
  Result<LiveSettings> live = LiveSettings::Start(sources);
  if (!live) return live.GetError();
  const Settings settings = live->Current();

  Result<KeyRing> keys = KeyRing::Open(settings);
  if (!keys) return keys.GetError();

  // Made early, so that a signal during the start waits for it.
  Supervisor supervisor(*live, *keys);

  Result<GameContent> game = LoadGame(settings.game_path);
  if (!game) return game.GetError();
  if (Result<> declared = live->Declare(game->settings); !declared) return declared;
  Result<std::unique_ptr<Workload>> workload =
      MakeWorkload(static_cast<size_t>(settings.crowd), settings.trace, 1);
  if (!workload) return workload.GetError();
  const Result<UdpPort> port = OpenUdpPort(settings.address, static_cast<uint16_t>(settings.port),
                                           ShardCount(settings), settings.max_clients);
  if (!port) return Error{port.GetError().message + " (see Server.Address and Server.Port)"};

  for (const std::string& warning : UnknownVariableWarnings(sources, game->settings))
    spdlog::warn("{}", warning);
  if (const std::optional<std::string> warning = keys->Warning()) spdlog::warn("{}", *warning);
  if (port->receive_buffer_bytes < kWantedSocketBufferBytes) {
    spdlog::warn(
        "the kernel granted a receive buffer of {} bytes; for many clients raise net.core.rmem_max to {}",
        port->receive_buffer_bytes, kWantedSocketBufferBytes);
  }
  return Serve(settings, OptionsFor(*live, *keys), std::move(*game), std::move(*workload), *port, supervisor);
}

}  // namespace throng
