// The run of a whole server, or of a world.
#include <spdlog/spdlog.h>

#include <random>
#include <utility>

#include "common/base/text.h"
#include "server/admin/routes.h"
#include "server/backend/backend.h"
#include "server/base/clock.h"
#include "server/config/game_files/game_loader.h"
#include "server/config/settings/cluster_settings.h"
#include "server/daemon/game_watch.h"
#include "server/daemon/lifetime.h"
#include "server/daemon/ports.h"
#include "server/daemon/roles.h"
#include "server/daemon/thread_counts.h"
#include "server/replication/view_settings.h"

namespace throng {
namespace {

constexpr Duration kStatusInterval = std::chrono::seconds(10);

void LogForScripts(Severity severity, const std::string& line) {
  constexpr std::array kLevelOf{spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  spdlog::log(kLevelOf[IndexOf(severity)], "{}", line);
}

std::chrono::nanoseconds ReadStopwatch() { return std::chrono::steady_clock::now().time_since_epoch(); }

Result<std::optional<uint16_t>> FindAgones() {
  const char* text = std::getenv(Agones::kPortVariable);  // NOLINT(concurrency-mt-unsafe): nothing sets any
  if (text == nullptr || Trim(text).empty()) return std::optional<uint16_t>();
  const Result<uint16_t> port = Agones::ParsePort(text);
  if (!port) return port.GetError();
  return std::optional(*port);
}

// Silent while the server is empty and on time.
void ReportStatus(const RunningServer& running, TickStats& reported) {
  const TickStats before = std::exchange(reported, running.tick.Stats());
  const uint64_t overruns = reported.overruns - before.overruns;
  const int clients = running.server.ClientCount();
  if (clients == 0 && overruns == 0) return;
  const auto [writes, calls, poses] = reported.refused;
  spdlog::info("{} clients, {} actors, {} of {} frames overran; so far {} requests refused, {} script errors",
               clients, reported.actors, overruns, reported.wakes.count - before.wakes.count,
               writes + calls + poses, reported.script_failures);
}

// The steps of a start, and what each leaves for the next.
class Daemon {
 public:
  explicit Daemon(const Process& process) : process_(process) {}

  Result<> Load() {
    const Result<std::optional<uint16_t>> agones = FindAgones();
    if (!agones) return agones.GetError();
    agones_port_ = *agones;
    Result<GameTexts> texts = ReadGameFolder(settings_.game_path);
    if (!texts) return texts.GetError();
    texts_ = std::move(*texts);
    Result<GameContent> game = LoadGame(settings_.game_path, texts_);
    if (!game) return game.GetError();
    game_ = std::move(*game);
    if (Result<> declared = live_.Declare(game_.settings); !declared) return declared;
    Result<std::unique_ptr<Workload>> workload =
        MakeWorkload(static_cast<size_t>(settings_.crowd), settings_.trace, 1);
    if (!workload) return workload.GetError();
    workload_ = std::move(*workload);

    for (const std::string& warning : UnknownVariableWarnings(process_.sources, game_.settings))
      spdlog::warn("{}", warning);
    if (const std::optional<std::string> warning = keys_.Warning()) spdlog::warn("{}", *warning);
    return {};
  }

  Result<> ClaimName() {
    if (process_.broker == nullptr) return {};
    NameClaim& claim =
        claim_.emplace(*process_.broker, settings_.cluster_name, WorldId{RandomId()}, ReadCalendar());
    while (claim.Wait(ReadClock())) process_.broker->Wait(kHeartbeatInterval / 4);
    const std::optional<Error>& loss = claim.Loss();
    return loss ? Result<>(*loss) : Result<>();
  }

  Result<> Serve() {
    Result<Ports> ports = OpenPorts(settings_, keys_);
    if (!ports) return ports.GetError();
    Backend backend(settings_, keys_.ServiceTokens());
    const ServerOptions options{.max_clients = settings_.max_clients,
                                .views = ViewSettingsOf(settings_),
                                .seed = settings_.seed != 0 ? static_cast<uint32_t>(settings_.seed)
                                                            : std::random_device()() % INT32_MAX + 1,
                                .scripts = {ScriptLimitsOf(settings_), live_.GameValues(), LogForScripts,
                                            backend.Options(), ReadStopwatch},
                                .auth = keys_.Options(),
                                .tick_threads = static_cast<size_t>(TickThreadCount(settings_, !claim_))};
    const std::vector<Transport*> transports = ports->Transports();
    Server server(game_, options, transports);
    if (const Result<> started = server.Start(); !started)
      return Error{settings_.game_path.string() + ": " + started.GetError().message};
    Crowd crowd(server.GetWorld(), std::move(workload_));
    crowd.Spawn(crowd.Vacancies());
    const Result<std::unique_ptr<Recorder>> recorder = StartRecording(options);
    if (!recorder) return recorder.GetError();

    const std::string game =
        fmt::format("game {}, {} actors", Quote(server.Game().name), server.GetWorld().ActorCount());
    std::optional<WorldLink> link;
    std::optional<WorldLinkThread> link_thread;
    if (claim_) {
      link.emplace(server, *process_.broker, *claim_, EdgeKeys(options.auth, IsBrokerOnLoopback(settings_)));
      link_thread.emplace(*link, *process_.broker);
    }
    RunningServer running(server, crowd, recorder->get(), settings_.shed_load,
                          link_thread ? &*link_thread : nullptr);
    Admin admin(ServerRoutes(running, settings_), std::move(ports->admin), settings_, keys_.AdminTokens(),
                live_.List());

    Logging& logging = process_.logging;
    if (!claim_ || options.auth.server_key) logging.Announce(DescribeKey(server.PublicKey(), options.auth));
    for (const std::string& line : ports->announcements) logging.Announce(line);
    logging.Announce(
        claim_
            ? fmt::format("listening for edges at {} (world {}, {}, seed {})", settings_.cluster_url,
                          Quote(settings_.cluster_name), game, options.seed)
            : fmt::format("listening on {}:{} ({}, {} shard{}, seed {})", settings_.address, ports->udp.port,
                          game, transports.size(), transports.size() == 1 ? "" : "s", options.seed));
    return Supervise(running, admin);
  }

 private:
  Result<> Supervise(RunningServer& running, Admin& admin) {
    Server& server = running.server;
    Supervisor& supervisor = process_.supervisor;
    Lifetime lifetime(running, live_.Current(), agones_port_);
    GameWatch game(settings_.game_path, texts_, game_, server);
    TickStats reported;
    supervisor.Every(FolderWatch::kPollInterval, [&] { game.Poll(); });
    supervisor.Every(kStatusInterval, [&] { ReportStatus(running, reported); });
    const auto apply = [&] {
      server.SetViewSettings(ViewSettingsOf(live_.Current()));
      server.SetGameSettings(live_.GameValues());
    };
    supervisor.Run({admin, server.GetAdmission().Tokens(), apply, std::bind_front(&Lifetime::Stop, &lifetime),
                    std::bind_front(&Lifetime::Poll, &lifetime)});
    return lifetime.Outcome();
  }

  // Null without a folder.
  Result<std::unique_ptr<Recorder>> StartRecording(const ServerOptions& options) {
    if (settings_.recording_folder.empty()) return std::unique_ptr<Recorder>();
    RunStart start{.server_version = THRONG_VERSION,
                   .seed = options.seed,
                   .game = texts_,
                   .game_settings = options.scripts.settings,
                   .limits = options.scripts.limits,
                   .services = options.scripts.backend.services,
                   .max_pending = options.scripts.backend.max_pending,
                   .crowd = static_cast<size_t>(settings_.crowd),
                   .trace = settings_.trace.empty() ? "" : std::filesystem::absolute(settings_.trace)};
    for (const ValueType& setting : game_.settings) start.setting_names.push_back(setting.name);
    auto recorder = Recorder::Open(settings_.recording_folder,
                                   static_cast<uint64_t>(settings_.max_recording_megabytes) << 20,
                                   std::move(start), game_.definition);
    if (recorder && (*recorder)->IsRecording()) spdlog::info("recording to {}", (*recorder)->Path().string());
    return recorder;
  }

  const Process& process_;
  LiveSettings& live_ = process_.live;
  KeyRing& keys_ = process_.keys;
  const Settings settings_ = live_.Current();
  std::optional<NameClaim> claim_;
  std::optional<uint16_t> agones_port_;
  GameTexts texts_;
  GameContent game_;
  std::unique_ptr<Workload> workload_;
};

}  // namespace

Result<> RunServer(const Process& process) {
  Daemon daemon(process);
  Result<> outcome = daemon.Load();
  if (outcome) outcome = daemon.ClaimName();
  return outcome ? daemon.Serve() : outcome;
}

}  // namespace throng
