// `throng bench`: the production server and clients on a simulated network, with a workload moving every
// actor.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "server/crowd/crowd.h"
#include "server/crowd/plaza.h"
#include "tools/commands.h"
#include "tools/rate_meter.h"
#include "tools/referee.h"
#include "tools/report.h"
#include "tools/rig.h"

namespace throng {
namespace {

constexpr size_t kDefaultClients = 100;
constexpr size_t kJoinsPerFrame = 250;
constexpr double kHuddleSide = 20;

// The world runs before anyone joins, as a real one has, and again after the last join.
constexpr int kWarmUpFrames = 6 * kFramesPerSecond;
constexpr int kSettleFrames = kFramesPerSecond;
constexpr int kMaxJoinFrames = 120 * kFramesPerSecond;

// A pawn with the demo game's properties and the reference precision. The workload moves it, not inputs.
GameContent BenchGame() {
  const auto property = [](ValueType type, Level level) {
    type.initial = ZeroOf(type);
    return PropertyDefinition{std::move(type), level};
  };
  return {*LayOut(
      {.name = "Bench",
       .types = {
           {.name = "Player",
            .properties = {
                property({.name = "Name", .kind = ValueKind::kString, .max_length = 32}, Level::kForeground),
                property({.name = "Hat", .kind = ValueKind::kInt, .max = 15}, Level::kMidground),
                property({.name = "Emote", .kind = ValueKind::kInt, .max = 15}, Level::kBackground)}}}})};
}

Result<std::unique_ptr<Workload>> ChooseWorkload(const BenchOptions& options) {
  if (!options.trace.empty()) return MakeWorkload(options.actors, options.trace, options.seed);
  const PlazaShape shape{.side = options.workload == "huddle" ? kHuddleSide : 0,
                         .erratic = options.workload == "erratic"};
  return {std::make_unique<Plaza>(options.actors, options.seed, shape)};
}

RigOptions RigOptionsFor(const BenchOptions& options) {
  RigOptions rig{.seed = options.seed};
  rig.server.max_clients = static_cast<int>(options.clients);
  rig.server.views.foreground_cap = options.foreground_cap;
  rig.server.views.midground_cap = options.midground_cap;
  return rig;
}

class Bench {
 public:
  Bench(const BenchOptions& options, std::unique_ptr<Workload> workload)
      : options_(options),
        rig_(BenchGame(), RigOptionsFor(options)),
        crowd_(rig_.GetWorld(), std::move(workload)) {}

  Result<> Join() {
    crowd_.Spawn(options_.actors - options_.clients);
    for (int frame = 0; frame < kWarmUpFrames; ++frame) Step();

    const Link link = Link::Symmetric(FromSeconds(options_.rtt_ms / 1000), options_.loss);
    for (int frame = 0; Count(ClientState::kReady) < options_.clients; ++frame) {
      if (frame == kMaxJoinFrames || Count(ClientState::kDisconnected) > 0)
        return Error{"some clients failed to join"};
      for (size_t i = 0; i < kJoinsPerFrame && rig_.Players().size() < options_.clients; ++i) {
        const bool decode = IsDecoder(rig_.Players().size(), options_.clients, kDecodingClients);
        const Client& client = rig_.Join(link, {decode}).client;
        if (decode) decoders_.push_back(&client);
      }
      Step();
      if (progress_.IsDue())
        progress_.Show(fmt::format("joining: {} of {}", Count(ClientState::kReady), options_.clients));
    }
    for (int frame = 0; frame < kSettleFrames; ++frame) Step();
    return {};
  }

  Json Measure() {
    const Totals before = TakeTotals();
    std::vector<RateMeter> meters;
    meters.reserve(decoders_.size());
    for (const Client* client : decoders_) meters.emplace_back(*client, rig_.Now());

    const int64_t frames = std::llround(options_.seconds * kFramesPerSecond);
    for (int64_t frame = 0; frame < frames; ++frame) {
      Step();
      for (RateMeter& meter : meters) meter.Observe(rig_.Now());
      for (const Client* client : decoders_) referee_.Check(*client);
      if (progress_.IsDue()) progress_.Show(fmt::format("measuring: {}%", 100 * frame / frames));
    }
    RateTotals rates;
    for (RateMeter& meter : meters) rates += meter.Take(rig_.Now());
    return Report(before, TakeTotals(), rates, static_cast<double>(frames) / kFramesPerSecond);
  }

  // Whether the clients really got what the figures claim.
  Result<> Verify() {
    if (Count(ClientState::kReady) < options_.clients) return Error{"some clients were disconnected"};
    if (referee_.Violations() > 0) {
      return Error{fmt::format("{} decoded poses were off by more than half a step", referee_.Violations())};
    }
    for (const Client* client : decoders_) {
      const auto [background, midground, foreground] = client->ActorCounts();
      if (background + midground + foreground != options_.actors)
        return Error{"a client does not have every actor"};
    }
    return {};
  }

 private:
  struct Totals {
    Traffic traffic;  // the server's, so that lost datagrams count too
    ChannelBytes by_channel{};
    std::chrono::nanoseconds cpu{};
  };

  void Step() {
    rig_.Step([this] {
      World& world = rig_.GetWorld();
      if (world.ActorCount() > crowd_.Actors().size()) {
        // No one leaves, so slots are handed out in order, and the new pawns are the last actors.
        const std::vector<ActorId> actors = world.Actors();
        for (const ActorId pawn : std::span(actors).subspan(crowd_.Actors().size())) crowd_.Enlist(pawn);
      }
      crowd_.Step();
      referee_.Record(world);
    });
  }

  size_t Count(ClientState state) {
    return static_cast<size_t>(std::ranges::count(
        rig_.Players(), state, [](const Rig::Player& player) { return player.client.State(); }));
  }

  Totals TakeTotals() {
    return {rig_.ServerTraffic(), rig_.GetServer().Shards().front()->BytesSent(), rig_.ReplicationCpu()};
  }

  Json Report(const Totals& before, const Totals& after, const RateTotals& rates, double seconds) const {
    const double client_seconds = static_cast<double>(options_.clients) * seconds;
    const auto kbit = [&](uint64_t from, uint64_t to) {
      return static_cast<double>(to - from) * 8 / 1000 / client_seconds;
    };
    PerLevel<double> kbit_by_level;
    for (const Level level : kLevels) {
      const size_t channel = IndexOf(kChannelOf[level]);
      kbit_by_level[level] = kbit(before.by_channel[channel], after.by_channel[channel]);
    }
    const double cpu_us = std::chrono::duration<double, std::micro>(after.cpu - before.cpu).count();
    return {{"workload", options_.trace.empty() ? options_.workload : "trace"},
            {"actors", options_.actors},
            {"clients", options_.clients},
            {"decoding_clients", decoders_.size()},
            {"seconds", Round(seconds, 2)},
            {"kbit_per_client", Round(kbit(before.traffic.sent, after.traffic.sent), 1)},
            {"message_kbit_by_level", ToJson(kbit_by_level, 1)},
            {"upload_kbit_per_client", Round(kbit(before.traffic.received, after.traffic.received), 1)},
            {"replication_us_per_client_second", Round(cpu_us / client_seconds, 1)},
            {"hz", ToJson(rates.Hz(), 2)},
            {"max_error_m", ToJson(referee_.MaxError(), 4)}};
  }

  const BenchOptions& options_;
  Rig rig_;
  Crowd crowd_;
  Referee referee_;
  std::vector<const Client*> decoders_;
  Progress progress_;
};

}  // namespace

Result<int> RunBench(BenchOptions options) {
  if (options.clients == 0) options.clients = std::min(options.actors, kDefaultClients);
  if (options.clients > options.actors)
    return Error{"--clients exceeds --actors, which counts each client's pawn"};
  Result<std::unique_ptr<Workload>> workload = ChooseWorkload(options);
  if (!workload) return workload.GetError();

  auto bench = std::make_unique<Bench>(options, std::move(*workload));
  if (const Result<> joined = bench->Join(); !joined) return joined.GetError();
  const Json result = bench->Measure();
  const Result<> verified = bench->Verify();
  bench.reset();
  PrintResult(result, options.json);
  if (!verified) return verified.GetError();
  return EXIT_SUCCESS;
}

}  // namespace throng
