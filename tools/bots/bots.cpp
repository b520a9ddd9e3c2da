// `throng bots`: many players over real UDP or WebSockets, from one thread.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <map>
#include <thread>
#include <utility>

#include "client/client_host.h"
#include "common/base/rate_limit.h"
#include "protocol/transport/enet/batched_sockets.h"
#include "protocol/transport/websocket/websocket_dialer.h"
#include "server/auth/key_files.h"
#include "server/base/clock.h"
#include "server/base/open_files.h"
#include "server/threads/wake_schedule.h"
#include "tools/bots/bot.h"
#include "tools/commands.h"
#include "tools/harness/rate_meter.h"
#include "tools/report.h"

namespace throng {
namespace {

using namespace std::chrono_literals;

// Bots on one socket land on one shard, and share one receive buffer. It must hold what comes between two
// reads, and a joiner is sent as much as its cap allows.
constexpr size_t kMaxBotsPerSocket = 50;
constexpr size_t kJoinerSecondsPerBuffer = 16;

// Within what a server takes from one address.
constexpr int kJoinsPerSecond = 240;
constexpr size_t kMaxJoiningAtOnce = 200;

// The measurement starts without the stragglers once no bot has joined for this long.
constexpr Duration kJoinPatience = 60s;

class BotGroup {
 public:
  BotGroup(const BotsOptions& options, std::string token_key)
      : options_(options), token_key_(std::move(token_key)), schedule_(ReadClock()) {}

  Result<> Join() {
    if (options_.together) {
      if (Result<> connected = BringTo(ClientState::kLoading, "connected"); !connected) return connected;
      for (const Bot& bot : bots_) bot.GetClient().EnterWorld();
    }
    return BringTo(ClientState::kReady, "ready");
  }

  Json Play() {
    for (size_t i = 0; i < bots_.size(); ++i) {
      if (IsDecoder(i, options_.count, options_.decoding) &&
          bots_[i].GetClient().State() == ClientState::kReady) {
        meters_.emplace_back(bots_[i].GetClient(), now_);
      }
    }
    const Totals start = TakeTotals();
    Totals shown = start;
    double bot_seconds = 0;
    while (now_ - start.time < FromSeconds(options_.seconds) && playing_ > 0) {
      const Instant before = now_;
      Step();
      bot_seconds += ToSeconds(now_ - before) * static_cast<double>(playing_);
      if (progress_.IsDue()) shown = ShowProgress(start, shown);
    }
    return Report(start, TakeTotals(), std::max(bot_seconds, 1e-9));
  }

  void Leave() {
    for (const Bot& bot : bots_) bot.GetClient().Leave();
    while (Count(ClientState::kLeaving) > 0) Step();
  }

  size_t Count(ClientState state) const {
    return static_cast<size_t>(
        std::ranges::count(bots_, state, [](const Bot& bot) { return bot.GetClient().State(); }));
  }

 private:
  struct Totals {
    Instant time;
    uint64_t bytes = 0;
    PerLevel<double> updates;
  };

  size_t BotsPerSocket() const {
    return std::min(kMaxBotsPerSocket, kJoinerSecondsPerBuffer * static_cast<size_t>(options_.hz));
  }

  Result<> BringTo(ClientState goal, std::string_view name) {
    size_t settled = 0;
    RateLimit joins(kJoinsPerSecond, kJoinsPerSecond / 8);
    for (Instant last_news = ReadClock();
         settled < options_.count && ReadClock() - last_news < kJoinPatience;) {
      while (bots_.size() < std::min(options_.count, settled + kMaxJoiningAtOnce) &&
             joins.Admit(ReadClock())) {
        if (Result<> added = AddBot(); !added) return added;
      }
      Step();
      const size_t arrived = Count(goal);
      const size_t dropped = Count(ClientState::kDisconnected);
      if (std::exchange(settled, arrived + dropped) != arrived + dropped) last_news = now_;
      if (arrived == 0 && dropped == bots_.size()) break;
      if (progress_.IsDue())
        progress_.Show(
            fmt::format("joining: {} of {} {}, {} dropped", arrived, options_.count, name, dropped));
    }
    return {};
  }

  Result<Route> OpenBatchedRoute() const {
    const Result<Address> server = hosts_.empty() ? ClientHost::Resolve(options_.server) : server_;
    if (!server) return server.GetError();
    Result<EnetHost> socket = CreateEnetHost(ClientHost::ConnectionsFor(BotsPerSocket()), HostRole::kClient);
    if (!socket) return socket.GetError();
    std::vector<EnetHost> sockets;
    sockets.push_back(std::move(*socket));
    return Route{std::make_unique<EnetTransport>(std::move(sockets), BatchedEnetDriver()), *server};
  }

  Result<> AddBot() {
    if (bots_.size() % BotsPerSocket() == 0) {
      Result<Route> route = IsUrl(options_.server) ? DialWebSocket(options_.server) : OpenBatchedRoute();
      if (!route) return route.GetError();
      server_ = route->server;
      hosts_.push_back(std::make_unique<ClientHost>(std::move(route->transport)));
    }
    TokenOptions tokens = options_.tokens;
    tokens.account = "bot-" + name_ + "-" + std::to_string(bots_.size() + 1);
    const Result<std::string> token = token_key_.empty() ? std::string() : MakeToken(tokens, token_key_);
    if (!token) return token.GetError();
    const Result<Client*> client =
        hosts_.back()->Connect(server_, {.decode = IsDecoder(bots_.size(), options_.count, options_.decoding),
                                         .enter_world = !options_.together,
                                         .token = *token,
                                         .server_key = options_.server_key});
    if (!client) return client.GetError();
    bots_.emplace_back(**client, seeds_.Next(), ReadClock());
    return {};
  }

  void Step() {
    for (int frame = 1; bots_.size() == options_.count && frame < kFramesPerSecond / options_.hz; ++frame)
      schedule_.Advance(ReadClock());
    std::this_thread::sleep_until(schedule_.Due());
    now_ = ReadClock();
    playing_ = 0;
    for (size_t i = 0; i < bots_.size(); ++i) {
      if (i % BotsPerSocket() == 0) hosts_[i / BotsPerSocket()]->Update(ReadClock());
      bots_[i].Play(now_);
      playing_ += bots_[i].GetClient().State() == ClientState::kReady ? 1 : 0;
    }
    for (RateMeter& meter : meters_) meter.Observe(now_);
    schedule_.Advance(ReadClock());
  }

  Totals TakeTotals() const {
    Totals totals{now_};
    for (const auto& host : hosts_) totals.bytes += host->TotalTraffic().received;
    for (const Bot& bot : bots_) {
      const PerLevel<double> updates = bot.GetClient().UpdatesReceived();
      for (const Level level : kLevels) totals.updates[level] += updates[level];
    }
    return totals;
  }

  static double Kbit(const Totals& from, const Totals& to, double bot_seconds) {
    return static_cast<double>(to.bytes - from.bytes) * 8 / 1000 / bot_seconds;
  }

  static PerLevel<double> UpdateRates(const Totals& from, const Totals& to, double bot_seconds) {
    PerLevel<double> rates;
    for (const Level level : kLevels) rates[level] = (to.updates[level] - from.updates[level]) / bot_seconds;
    return rates;
  }

  Totals ShowProgress(const Totals& start, const Totals& last) {
    const Totals now = TakeTotals();
    const size_t ready = Count(ClientState::kReady);
    const double bot_seconds =
        ToSeconds(now.time - last.time) * static_cast<double>(std::max<size_t>(ready, 1));
    const PerLevel<double> hz = UpdateRates(last, now, bot_seconds);
    progress_.Show(fmt::format(
        "{:.0f} of {} s: {} playing, {} dropped, {:.1f}/{:.1f}/{:.1f} Hz, {:.0f} kbit/s each",
        ToSeconds(now.time - start.time), options_.seconds, ready, Count(ClientState::kDisconnected),
        hz.foreground, hz.midground, hz.background, Kbit(last, now, bot_seconds)));
    return now;
  }

  Json Report(const Totals& start, const Totals& end, double bot_seconds) {
    RateTotals rates;
    for (RateMeter& meter : meters_) rates += meter.Take(now_);
    std::vector<Duration> joins;
    std::map<std::string, int> reasons;
    uint64_t casts = 0;
    for (const Bot& bot : bots_) {
      if (const auto join = bot.JoinTime()) joins.push_back(*join);
      if (const auto reason = bot.DropReason()) ++reasons[std::string(NameOf(*reason))];
      casts += bot.CastsAccepted();
    }
    std::ranges::sort(joins);
    const Duration p99 = joins.empty() ? Duration{} : joins[(joins.size() * 99 + 99) / 100 - 1];
    return {{"connected", joins.size()},
            {"dropped", Count(ClientState::kDisconnected)},
            {"drop_reasons", reasons},
            {"decoding_bots", meters_.size()},
            {"hz", ToJson(rates.Hz(), 2)},
            {"messages_hz", ToJson(UpdateRates(start, end, bot_seconds), 2)},
            {"kbit_per_client", Round(Kbit(start, end, bot_seconds), 1)},
            {"join_seconds_p99", Round(ToSeconds(p99), 3)},
            {"casts_accepted", casts}};
  }

  const BotsOptions& options_;
  Address server_;
  std::string token_key_;
  std::string name_ = ToHex(RandomKey()).substr(0, 12);  // so that no two runs share an account
  WakeSchedule schedule_;
  Instant now_;
  Random seeds_{options_.seed};

  std::vector<std::unique_ptr<ClientHost>> hosts_;
  std::deque<Bot> bots_;
  size_t playing_ = 0;
  std::vector<RateMeter> meters_;
  Progress progress_;
};

}  // namespace

Result<int> RunBots(const BotsOptions& options) {
  RaiseOpenFileLimit();
  const Result<std::vector<std::string>> keys =
      options.tokens.key_file.empty() ? std::vector<std::string>(1) : ReadTokenKeys(options.tokens.key_file);
  if (!keys) return Error{"--token-key-file: " + keys.GetError().message};
  auto swarm = std::make_unique<BotGroup>(options, keys->front());
  if (const Result<> joined = swarm->Join(); !joined) return joined.GetError();
  const Json result = swarm->Play();
  const size_t playing = swarm->Count(ClientState::kReady);
  swarm->Leave();
  swarm.reset();
  PrintResult(result, options.json);
  if (playing == options.count) return EXIT_SUCCESS;
  return Error{fmt::format("only {} of {} bots were playing on {} at the end", playing, options.count,
                           options.server)};
}

}  // namespace throng
