// `throng bench`: the production server and clients on a simulated network, with a workload moving every
// actor.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "server/base/clock.h"
#include "server/crowd/crowd.h"
#include "tools/bench/bench_scene.h"
#include "tools/bench/distribution.h"
#include "tools/bench/heap.h"
#include "tools/bots/bot.h"
#include "tools/commands.h"
#include "tools/harness/harness.h"
#include "tools/harness/rate_meter.h"
#include "tools/harness/replica_checker.h"
#include "tools/report.h"

namespace throng {
namespace {

constexpr size_t kJoinsPerFrame = 250;

// The world runs before anyone joins, as a real one has, and again after the last join.
constexpr int kWarmUpFrames = 6 * kFramesPerSecond;
constexpr int kSettleFrames = kFramesPerSecond;
constexpr int kMaxJoinFrames = 120 * kFramesPerSecond;

HarnessOptions HarnessOptionsFor(const BenchOptions& options, const BenchScene& scene) {
  HarnessOptions harness{.shards = options.threads, .seed = options.seed, .is_threaded = true};
  harness.server.tick_threads = options.threads;
  harness.server.max_clients = static_cast<int>(scene.clients);
  harness.server.views.foreground_cap = scene.caps.foreground;
  harness.server.views.midground_cap = scene.caps.midground;
  for (const ValueType& setting : scene.game.settings)
    harness.server.scripts.settings.push_back(Load(setting, setting.initial));
  harness.server.scripts.log = [](Severity severity, const std::string& line) {
    if (severity != Severity::kInfo)
      std::cerr << (severity == Severity::kError ? "error: " : "warning: ") << line << '\n';
  };
  return harness;
}

double Microseconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

class Bench {
 public:
  Bench(const BenchOptions& options, BenchScene scene)
      : options_(options),
        scene_(std::move(scene)),
        harness_(scene_.game, HarnessOptionsFor(options, scene_)),
        crowd_(harness_.GetWorld(), std::move(scene_.workload)) {}

  Result<> Join() {
    crowd_.Spawn(scene_.actors - (scene_.pawns == BenchScene::Pawns::kOnlookers ? 0 : scene_.clients));
    for (const ActorId actor : crowd_.Actors()) {
      if (scene_.is_festive)
        harness_.GetServer().GetSimulation().GetAbilities().Components().HandOutKit(actor);
    }
    for (int frame = 0; frame < kWarmUpFrames; ++frame) Step();

    for (int frame = 0; Count(ClientState::kReady) < scene_.clients; ++frame) {
      if (frame == kMaxJoinFrames || Count(ClientState::kDisconnected) > 0)
        return Error{"some clients failed to join"};
      for (size_t i = 0; i < kJoinsPerFrame && harness_.Players().size() < scene_.clients; ++i) AddClient();
      Step();
      if (progress_.IsDue())
        progress_.Show(fmt::format("joining: {} of {}", Count(ClientState::kReady), scene_.clients));
    }
    for (int frame = 0; frame < kSettleFrames; ++frame) Step();
    return {};
  }

  void Measure() {
    before_ = TakeTotals();
    std::vector<RateMeter> meters;
    meters.reserve(decoders_.size());
    for (Harness::Player* decoder : decoders_) {
      meters.emplace_back(decoder->client, harness_.Now());
      decoder->cpu.emplace();
    }

    frames_ = std::llround(options_.seconds * kFramesPerSecond);
    for (int64_t frame = 0; frame < frames_; ++frame) {
      const Instant start = ReadClock();
      Step();
      elapsed_ += ReadClock() - start;
      const Harness::Cost& cost = harness_.LastCost();
      replication_ += cost.end_frame + cost.encode + cost.replicate;
      replication_elapsed_ += cost.end_frame + cost.encode + cost.replicate_elapsed;
      wake_us_.Add(static_cast<size_t>(Microseconds(cost.wake)));
      for (RateMeter& meter : meters) meter.Observe(harness_.Now());
      for (const Harness::Player* decoder : decoders_) Inspect(decoder->client);
      if (progress_.IsDue()) progress_.Show(fmt::format("measuring: {}%", 100 * frame / frames_));
    }
    for (RateMeter& meter : meters) rates_ += meter.Take(harness_.Now());
  }

  // Whether the clients really got what the figures claim. A game may have just spawned or destroyed some
  // actors.
  Result<> Verify() {
    if (ScriptErrors() > 0)
      return Error{
          fmt::format("{} calls into scripts failed, so these are not the game's figures", ScriptErrors())};
    if (Count(ClientState::kReady) < scene_.clients) return Error{"some clients were disconnected"};
    if (checker_.Violations() > 0) {
      return Error{
          fmt::format("{} decoded poses were off by more than half a resolution", checker_.Violations())};
    }
    const World& world = harness_.GetWorld();
    for (const ActorId actor : world.Actors()) {
      const auto lacks_it = [&](const Harness::Player* decoder) {
        return decoder->client.Find(actor) == nullptr;
      };
      if (world.Now() - world.SpawnedOn(actor) > kSettleFrames && std::ranges::any_of(decoders_, lacks_it))
        return Error{"a client does not have every actor"};
    }
    return {};
  }

  // It stops the server, to see what memory that frees.
  Json Report() {
    const Totals after = TakeTotals();
    const uint64_t script_errors = ScriptErrors();
    const size_t heap = HeapBytes();
    harness_.StopServer();
    const auto clients = static_cast<double>(scene_.clients);
    const double server_bytes = static_cast<double>(heap) - static_cast<double>(HeapBytes());

    const double seconds = static_cast<double>(frames_) / kFramesPerSecond;
    const auto kbit = [&](uint64_t from, uint64_t to) {
      return static_cast<double>(to - from) * 8 / 1000 / clients / seconds;
    };
    const auto ms_of_frame = [&](std::chrono::nanoseconds time) {
      return Round(Microseconds(time) / 1000 / static_cast<double>(frames_), 2);
    };
    // Clients run half a frame after the server.
    const auto age_ms = [&](Level level, double frames) {
      return rates_.seconds[level] > 0 ? (frames + 0.5) * 1000 / kFramesPerSecond : 0;
    };
    PerLevel<double> kbit_by_level;
    PerLevel<double> mean_age;
    PerLevel<double> high_age;
    for (const Level level : kLevels) {
      const size_t channel = IndexOf(kChannelOf[level]);
      kbit_by_level[level] = kbit(before_.by_channel[channel], after.by_channel[channel]);
      mean_age[level] = age_ms(level, ages_[level].Mean());
      high_age[level] = age_ms(level, ages_[level].P99());
    }
    double decoding_us = 0;
    for (const Harness::Player* decoder : decoders_)
      decoding_us += Microseconds(decoder->cpu.value_or(Duration{})) / static_cast<double>(decoders_.size());

    const std::string movement = options_.trace.empty() ? options_.workload : "trace";
    return {
        {"workload", options_.game.empty() ? movement : "game"},
        {"actors", scene_.actors},
        {"clients", scene_.clients},
        {"decoding_clients", decoders_.size()},
        {"threads", options_.threads},
        {"seconds", Round(seconds, 2)},
        {"kbit_per_client", Round(kbit(before_.traffic.sent, after.traffic.sent), 1)},
        {"message_kbit_by_level", ToJson(kbit_by_level, 1)},
        {"kbit_by_use", KbitByUse(after, [&](double bytes) { return bytes * 8 / 1000 / clients / seconds; })},
        {"upload_kbit_per_client", Round(kbit(before_.traffic.received, after.traffic.received), 1)},
        {"hz", ToJson(rates_.Hz(), 2)},
        {"max_error_m", ToJson(checker_.MaxError(), 4)},
        {"update_age_ms_mean", ToJson(mean_age, 0)},
        {"update_age_ms_p99", ToJson(high_age, 0)},
        {"replication_us_per_client_second", Round(Microseconds(replication_) / clients / seconds, 1)},
        {"wake_ms", {{"mean", Round(wake_us_.Mean() / 1000, 2)}, {"p99", Round(wake_us_.P99() / 1000, 2)}}},
        {"elapsed_ms_per_frame",
         {{"replication", ms_of_frame(replication_elapsed_)}, {"all", ms_of_frame(elapsed_)}}},
        {"decoding_percent_of_core", Round(decoding_us / seconds / 10'000, 2)},
        {"server_kb_per_client", Round(server_bytes / 1000 / clients, 1)},
        {"casts_per_second", Round(static_cast<double>(after.casts - before_.casts) / seconds, 0)},
        {"script_errors", script_errors}};
  }

 private:
  struct Totals {
    Traffic traffic;  // the server's, so that lost datagrams count too
    ChannelBytes by_channel{};
    uint64_t casts = 0;
    BitCounts decoded;  // by the clients that decode
  };

  // The server says how much was state, and the clients that decode it say what its shares are.
  Json KbitByUse(const Totals& after, const auto& to_kbit) const {
    const auto sent_on = [&](std::initializer_list<Channel> channels) {
      uint64_t bytes = 0;
      for (const Channel channel : channels)
        bytes += after.by_channel[IndexOf(channel)] - before_.by_channel[IndexOf(channel)];
      return to_kbit(static_cast<double>(bytes));
    };
    const auto decoded = [&](uint64_t BitCounts::* count) {
      return static_cast<double>(after.decoded.*count - before_.decoded.*count);
    };
    const double state = sent_on({Channel::kForeground, Channel::kMidground, Channel::kBackground});
    const auto kbit_of = [&](uint64_t BitCounts::* count) {
      return state * decoded(count) / std::max(decoded(&BitCounts::messages), 1.0);
    };
    const double bodies = kbit_of(&BitCounts::bodies);
    const double montages = kbit_of(&BitCounts::montages);
    const double properties = kbit_of(&BitCounts::properties);
    const double membership = kbit_of(&BitCounts::membership);
    const double stream = sent_on({Channel::kEvents, Channel::kCalls});
    const double all = to_kbit(static_cast<double>(after.traffic.sent - before_.traffic.sent));
    return {{"poses", Round(bodies - montages - properties - membership, 1)},
            {"montages", Round(montages, 1)},
            {"properties", Round(properties, 1)},
            {"membership", Round(membership, 1)},
            {"stream", Round(stream, 1)},
            {"framing", Round(all - bodies - stream, 1)}};
  }

  void AddClient() {
    const bool decode = IsDecoder(harness_.Players().size(), scene_.clients, kDecodingClients);
    Harness::Player& player = harness_.Join(scene_.link, {decode});
    if (decode) decoders_.push_back(&player);
    if (scene_.pawns == BenchScene::Pawns::kPlayed)
      bots_.emplace_back(player.client, random_.Next(), harness_.Now());
  }

  void Step() {
    harness_.Step([this] {
      World& world = harness_.GetWorld();
      Simulation& simulation = harness_.GetServer().GetSimulation();
      if (scene_.pawns != BenchScene::Pawns::kOnlookers && crowd_.Vacancies() > pawns_played_) TakeInPawns();
      if (!crowd_.Actors().empty()) crowd_.Step();
      if (scene_.is_festive)
        festive_casts_ += Celebrate(world, simulation.GetAbilities(), crowd_.Actors(), random_);
      checker_.Record(world);
    });
    for (Bot& bot : bots_) bot.Play(harness_.Now());
  }

  void TakeInPawns() {
    const World& world = harness_.GetWorld();
    Simulation& simulation = harness_.GetServer().GetSimulation();
    for (const ActorId actor : world.Actors()) {
      if (world.SpawnedOn(actor) != world.Now() || !simulation.GetBodies().IsPawn(actor)) continue;
      if (scene_.pawns == BenchScene::Pawns::kInCrowd) {
        crowd_.Enlist(actor);
      } else {
        simulation.Teleport(actor, crowd_.PoseOfVacancy(pawns_played_++));
      }
    }
  }

  void Inspect(const Client& client) {
    checker_.Check(client);
    const FrameNumber now = harness_.GetWorld().Now() - 1;
    client.ForEachActor([&](const Actor& actor) {
      if (actor.moves > 0) ages_[actor.level].Add(static_cast<size_t>(now - actor.pose_frame));
    });
  }

  uint64_t ScriptErrors() { return harness_.GetServer().Scripts().Failures(); }

  size_t Count(ClientState state) {
    return static_cast<size_t>(std::ranges::count(
        harness_.Players(), state, [](const Harness::Player& player) { return player.client.State(); }));
  }

  Totals TakeTotals() {
    Totals totals{harness_.ServerTraffic(), {}, festive_casts_};
    for (const auto& shard : harness_.GetServer().Shards()) {
      for (size_t channel = 0; channel < kChannelCount; ++channel)
        totals.by_channel[channel] += shard->BytesSent()[channel];
    }
    for (const Bot& bot : bots_) totals.casts += bot.CastsAccepted();
    for (const Harness::Player* decoder : decoders_) totals.decoded += decoder->client.BitsReceived();
    return totals;
  }

  const BenchOptions& options_;
  BenchScene scene_;
  Harness harness_;
  Crowd crowd_;
  Random random_{options_.seed};
  std::deque<Bot> bots_;
  size_t pawns_played_ = 0;
  uint64_t festive_casts_ = 0;
  ReplicaChecker checker_;
  std::vector<Harness::Player*> decoders_;
  Progress progress_;

  // What has been measured.
  Totals before_;
  int64_t frames_ = 0;
  RateTotals rates_;
  PerLevel<Distribution> ages_;  // in frames
  Distribution wake_us_;
  std::chrono::nanoseconds replication_{};
  std::chrono::nanoseconds replication_elapsed_{};
  std::chrono::nanoseconds elapsed_{};
};

}  // namespace

Result<int> RunBench(const BenchOptions& options) {
  Result<BenchScene> scene = MakeBenchScene(options);
  if (!scene) return scene.GetError();

  auto bench = std::make_unique<Bench>(options, std::move(*scene));
  if (const Result<> joined = bench->Join(); !joined) return joined.GetError();
  bench->Measure();
  const Result<> verified = bench->Verify();
  const Json result = bench->Report();
  bench.reset();
  PrintResult(result, options.json);
  if (!verified) return verified.GetError();
  return EXIT_SUCCESS;
}

}  // namespace throng
