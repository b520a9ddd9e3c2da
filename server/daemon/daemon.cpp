#include "server/daemon/daemon.h"

#include <sched.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <random>
#include <utility>

#include "common/base/text.h"
#include "protocol/transport/enet/enet_transport.h"
#include "protocol/transport/enet/udp_port.h"
#include "protocol/transport/websocket/websocket_port.h"
#include "server/backend/backend.h"
#include "server/base/clock.h"
#include "server/base/open_files.h"
#include "server/config/game_files/game_loader.h"
#include "server/daemon/supervisor.h"

namespace throng {
namespace {

constexpr int kMaxAutomaticShards = 16;

// A thread that is stuck in a script, or in a write to the log or the disk, can never be joined. SIGALRM then
// ends the process.
constexpr unsigned kTeardownSeconds = 10;

int ShardCount(const Settings& settings) {
  if (settings.shards > 0) return settings.shards;
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return std::clamp(CPU_COUNT(&cores) - 1, 1, kMaxAutomaticShards);
}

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

// A second server on a machine is given another Server.Port, and should start with only that.
Result<std::unique_ptr<HttpPort>> OpenAdminPort(const Settings& settings) {
  Result<std::unique_ptr<HttpPort>> port = HttpPort::Open(settings.admin_address, settings.admin_port);
  const Settings defaults = LoadSettings({})->effective;
  if (!port && settings.admin_port == defaults.admin_port && settings.port != defaults.port) {
    spdlog::warn("{}, so the admin port is a free one; set Admin.Port", port.GetError().message);
    port = HttpPort::Open(settings.admin_address, 0);
  }
  if (!port) return Error{port.GetError().message + " (see Admin.Address and Admin.Port)"};
  return port;
}

// It has no transports if it is off.
Result<WebSocketPort> OpenBrowserPort(const Settings& settings, const KeyRing& keys) {
  if (settings.websocket_port < 0) return WebSocketPort{};
  const size_t files = RaiseOpenFileLimit();
  const size_t spare_files = 256 + settings.services.size() * static_cast<size_t>(settings.max_connections);
  WebSocketOptions options{
      .addresses = settings.websocket_addresses,
      .port = static_cast<uint16_t>(settings.websocket_port),
      .shards = ShardCount(settings),
      .max_sockets = files - std::min(files, spare_files),
      .access = {settings.origins},
      .identity = keys.GetCertificate() != nullptr ? keys.GetCertificate()->Identity() : nullptr,
      .warn = [](const std::string& line) { spdlog::warn("{}", line); }};
  if (options.addresses.empty()) {
    options.addresses = {settings.address};
    if (settings.address == "127.0.0.1") options.spare_address = "::1";
    if (settings.address == "0.0.0.0") options.spare_address = "::";
  }
  for (const std::string& proxy : settings.proxies)
    options.access.proxies.push_back(IpNetwork::Parse(proxy).value_or(IpNetwork{}));
  if (std::cmp_less(options.max_sockets, settings.max_clients))
    spdlog::warn(
        "the limit on open files leaves room for {} WebSockets; raise it with ulimit -n or LimitNOFILE",
        options.max_sockets);
  Result<WebSocketPort> port = OpenWebSocketPort(options);
  if (!port) return Error{port.GetError().message + " (see WebSocket.Addresses and Server.WebSocketPort)"};
  return port;
}

// The steps of a start, and what each leaves for the next.
class Daemon {
 public:
  Daemon(LiveSettings& live, KeyRing& keys) : live_(live), keys_(keys) {}

  Result<> Load(const SettingSources& sources) {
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

    for (const std::string& warning : UnknownVariableWarnings(sources, game_.settings))
      spdlog::warn("{}", warning);
    if (const std::optional<std::string> warning = keys_.Warning()) spdlog::warn("{}", *warning);
    return {};
  }

  Result<> Listen() {
    const Result<UdpPort> port = OpenUdpPort(settings_.address, static_cast<uint16_t>(settings_.port),
                                             ShardCount(settings_), settings_.max_clients);
    if (!port) return Error{port.GetError().message + " (see Server.Address and Server.Port)"};
    if (std::cmp_less(port->buffered_clients, settings_.max_clients)) {
      spdlog::warn("the kernel's socket buffers suit {} clients; for more, raise net.core.rmem_max to {}",
                   port->buffered_clients, kWantedSocketBufferBytes);
    }
    const Result<WebSocketPort> browsers = OpenBrowserPort(settings_, keys_);
    if (!browsers) return browsers.GetError();
    Result<std::unique_ptr<HttpPort>> admin_port = OpenAdminPort(settings_);
    return admin_port ? Serve(*port, *browsers, std::move(*admin_port)) : admin_port.GetError();
  }

 private:
  Result<> Serve(const UdpPort& port, const WebSocketPort& browsers, std::unique_ptr<HttpPort> admin_port) {
    Backend backend(settings_, keys_.ServiceTokens());
    const ServerOptions options{.max_clients = settings_.max_clients,
                                .views = ViewSettingsOf(settings_),
                                .seed = settings_.seed != 0 ? static_cast<uint32_t>(settings_.seed)
                                                            : std::random_device()() % INT32_MAX + 1,
                                .scripts = {ScriptLimitsOf(settings_), live_.GameValues(), LogForScripts,
                                            backend.Options(), ReadStopwatch},
                                .auth = keys_.Options()};
    std::vector<Transport*> transports;
    for (const auto* list : {&port.transports, &browsers.transports}) {
      for (const auto& transport : *list) transports.push_back(transport.get());
    }
    Server server(game_, options, transports);
    if (const Result<> started = server.Start(); !started)
      return Error{settings_.game_path.string() + ": " + started.GetError().message};
    Crowd crowd(server.GetWorld(), std::move(workload_));
    crowd.Spawn(crowd.Vacancies());
    const Result<std::unique_ptr<Recorder>> recorder = StartRecording(options);
    if (!recorder) return recorder.GetError();

    const std::string admin_url = fmt::format("http://{}:{}/", settings_.admin_address, admin_port->Number());
    const std::string listening =
        fmt::format("listening on {}:{} (game {}, {} actors, {} shard{}, seed {})", settings_.address,
                    port.port, Quote(server.Game().name), server.GetWorld().ActorCount(), transports.size(),
                    transports.size() == 1 ? "" : "s", options.seed);
    RunningServer running(server, crowd, recorder->get(), settings_.shed_load);
    Admin admin(running, std::move(admin_port), settings_, keys_.AdminTokens(), live_.List());
    Lifetime lifetime(running, live_.Current(), agones_port_);
    ScriptWatch scripts(settings_.game_path, game_.sources);

    logging_.Announce(
        "server key " + ToHex(server.PublicKey()) +
        (options.auth.server_key ? "" : " (for this start only: there is no Auth.ServerKeyFile)"));
    const bool is_closed = !IsLoopback(settings_.admin_address) && keys_.AdminTokens().empty();
    logging_.Announce("admin port at " + admin_url +
                      (is_closed ? " (health and metrics only: there is no Admin.TokenFile)" : ""));
    for (const std::string& url : browsers.urls) logging_.Announce("WebSocket at " + url);
    logging_.Announce(listening);
    supervisor_.Run({running, scripts, admin, lifetime});
    alarm(kTeardownSeconds);
    return {};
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

  LiveSettings& live_;
  KeyRing& keys_;
  const Settings settings_ = live_.Current();
  Logging logging_{settings_};
  Supervisor supervisor_{live_, keys_, logging_};
  std::optional<uint16_t> agones_port_;
  GameTexts texts_;
  GameContent game_;
  std::unique_ptr<Workload> workload_;
};

}  // namespace

Result<> RunDaemon(const SettingSources& sources) {
  Result<LiveSettings> live = LiveSettings::Start(sources);
  if (!live) return live.GetError();
  Result<KeyRing> keys = KeyRing::Open(live->Current());
  if (!keys) return keys.GetError();
  std::optional<Daemon> daemon(std::in_place, *live, *keys);
  Result<> outcome = daemon->Load(sources);
  if (outcome) outcome = daemon->Listen();
  daemon.reset();
  alarm(0);
  return outcome;
}

}  // namespace throng
