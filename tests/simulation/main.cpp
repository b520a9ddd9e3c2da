// usage: throng_simulation FIRST-SEED COUNT [edges]
// For each seed, clients join, leave, move, cast, call and possess while the network, the server and the
// settings misbehave. Promises are checked on every frame. Then all is healed, and every replica must come to
// equal the world. It all runs over real ENet, on virtual time.
// With `edges`, the server is a world whose edges and broker misbehave too.
#include <spdlog/spdlog.h>

#include <iostream>

#include "common/base/random.h"
#include "common/base/text.h"
#include "protocol/messages/stream_messages.h"
#include "server/config/game_files/game_loader.h"
#include "tests/simulation/cluster_faults.h"
#include "tests/simulation/guest.h"
#include "tests/support/enet_network.h"
#include "tools/harness/harness.h"
#include "tools/harness/replica_checker.h"

namespace throng {
namespace {

using namespace std::chrono_literals;

constexpr int kChaosFrames = 10 * kFramesPerSecond;

// One seed in this many has cuts that outlast every timeout, and another has a game that takes seconds to
// send. With edges, a third has outages that outlast a session. Three are tuned while they play.
constexpr uint64_t kSeedsPerRarity = 10;
constexpr int kLongestCutFrames = 60 * kFramesPerSecond;

constexpr int kMaxHealingFrames = 20 * kFramesPerSecond;
constexpr int kMaxLingeringFrames = 55 * kFramesPerSecond;
constexpr uint32_t kAccounts = 6;
constexpr Key kServerKey{1};
constexpr uint32_t kMaxStallFrames = 2 * kFramesPerSecond;

// Casts that were held up may come together: the server's window for a request's frame, and its wait for a
// step.
constexpr Duration kCooldownSlack =
    DurationOfFrames((RequestQueue::kMaxTicksBehind + RequestQueue::kMaxTicksAhead + 1) * kFramesPerTick +
                     RequestQueue::kMaxWaitFrames);

using Numbers = std::vector<std::shared_ptr<const GameDefinition>>;

class Trial {
 public:
  Trial(const GameContent& content, const Numbers& numbers, uint64_t seed, bool has_edges)
      : content_(content),
        numbers_(numbers),
        is_tuned_(seed % kSeedsPerRarity >= 7),
        longest_cut_(seed % kSeedsPerRarity == 0 ? kLongestCutFrames : 0),
        chaos_frames_(kChaosFrames * (has_edges && seed % kSeedsPerRarity == 2 ? 3 : 1) + longest_cut_),
        random_(seed),
        harness_(content, Options(seed, has_edges)) {
    if (has_edges)
      cluster_faults_.emplace(harness_, AuthOptions{.server_key = kServerKey}, seed % kSeedsPerRarity == 2,
                              random_);
    const AbilityId zap = Named("Zap");
    harness_.GetServer().GetSimulation().GetAbilities().HooksOf(zap).on_end = [this](const Execution& run,
                                                                                     Ending) {
      const RateLimit fresh = RateLimit::Of(2, 500ms + kCooldownSlack);
      beat_cooldown_ |= !zaps_.Admit(run.caster, fresh, Instant(harness_.GetWorld().Clock()));
    };
  }

  void Play() {
    for (int i = 0; i < 3; ++i) LogIn();
    for (; frame_ < chaos_frames_; ++frame_) {
      Disturb();
      for (Guest& guest : guests_) guest.Act(random_);
      Step();
    }

    Heal();
  }

  int Frame() const { return frame_; }

 private:
  HarnessOptions Options(uint64_t seed, bool has_edges) {
    HarnessOptions options{.shards = 1 + random_.Below(3), .seed = seed, .make_network = EnetNetwork::Make};
    options.server.seed = seed;
    options.edges = has_edges ? 2 + random_.Below(2) : 0;
    options.server.auth.server_key = kServerKey;
    options.server.origin.frame = {random_.Chance(0.5) ? 0 : 65'536 - random_.Below(kChaosFrames)};
    options.server.views = views_ = DrawViews();
    options.server.auth.token_keys = {key_};
    options.server.scripts.settings = {false};
    options.server.scripts.log = [this](Severity severity, const std::string& line) {
      if (severity != Severity::kInfo || line.find(".lua:") != std::string::npos) complaint_ = line;
    };
    return options;
  }

  ViewSettings DrawViews() {
    const Caps caps{static_cast<uint16_t>(random_.Below(8)), static_cast<uint16_t>(random_.Below(12))};
    largest_ = {std::max(largest_.foreground, caps.foreground), std::max(largest_.midground, caps.midground)};
    return {caps.foreground,
            caps.midground,
            random_.Chance(0.2) ? 128 : 2000,
            caps.foreground,
            caps.midground,
            8,
            4};
  }

  Link DrawWeather() {
    Link link =
        Link::Symmetric(Duration{random_.Below(300'000)}, random_.Chance(0.3) ? 0 : random_.Between(0, 0.25),
                        {}, random_.Between(0, 0.2));
    link.up.jitter = link.down.jitter = link.up.delay * random_.Below(50) / 100;
    link.down.kbit_per_second = random_.Chance(0.15) ? 128 : 0;
    link.down.buffer = random_.Chance(0.3) ? 1500ms : 150ms;
    return link;
  }

  AbilityId Named(std::string_view ability) const { return content_.definition.FindAbility(ability).value(); }

  void LogIn() {
    const uint32_t account = random_.Below(kAccounts);
    const std::string claims = R"({"aud":"throng","iat":0,"exp":9,"sub":)" + std::to_string(account) +
                               R"(,"jti":)" + std::to_string(guests_.size()) + "}";
    Harness::Player& player = harness_.Join(DrawWeather(), {.token = SignToken(claims, key_)});
    guests_.emplace_back(harness_, player, account, random_.Chance(0.4));
  }

  void Disturb() {
    Server& server = harness_.GetServer();
    if (random_.Chance(0.008)) LogIn();
    if (random_.Chance(0.005)) server.SetViewSettings(views_ = DrawViews());
    if (random_.Chance(0.001)) server.ReloadScripts(content_.sources);
    if (is_tuned_ && random_.Chance(0.02))
      server.Tune(numbers_[random_.Below(static_cast<uint32_t>(numbers_.size()))]);
    if (random_.Chance(0.002)) server.GetAdmission().Tokens().SetKeys({"another key", key_});
    if (random_.Chance(0.0005)) EnetNetwork::Current().StepWallClock(FromSeconds(random_.Between(-100, 100)));
    if (frame_ >= stall_ends_) harness_.StallServer(false);
    if (frame_ >= stall_ends_ && random_.Chance(0.002)) {
      random_.Chance(0.5) ? harness_.StallServer(true) : harness_.StallShards(true);
      stall_ends_ = frame_ + static_cast<int>(random_.Below(kMaxStallFrames));
    }

    if (cluster_faults_) cluster_faults_->Disturb();
    for (Guest& guest : guests_) guest.Disturb(frame_, longest_cut_, random_);
  }

  void Step() {
    harness_.Step([this] { checker_.Record(harness_.GetWorld()); });
    for (Guest& guest : guests_)
      guest.Observe(largest_, checker_,
                    std::ranges::count(guests_, guest.GetAccount(), &Guest::GetAccount) > 1);
    Expect(checker_.Violations() == 0, "a decoded pose is within half its resolution of the server's");
    Expect(!beat_cooldown_, "no cooldown is beaten");
    if (!complaint_.empty()) throw Violation("the scripts have no complaint: " + complaint_);
  }

  void Heal() {
    harness_.StallServer(false);
    harness_.GetServer().SetGameSettings({true});
    std::string difference = "nothing was compared";
    for (int calm = 0; calm < kFramesPerSecond / 2; ++frame_) {
      if (frame_ > chaos_frames_ + kMaxHealingFrames)
        throw Violation("a healed replica equals the world: " + difference);
      for (Guest& guest : guests_) guest.Rest();
      if (cluster_faults_) cluster_faults_->Rest();
      Step();
      if (frame_ % 5 == 0) difference = Compare();
      calm = difference.empty() ? calm + 1 : 0;
    }
    for (; std::ranges::count_if(guests_, &Guest::IsConnected) != SeatsInWorld(); ++frame_) {
      Expect(frame_ < chaos_frames_ + kMaxLingeringFrames, "the seat of a client that has gone is freed");
      Step();
    }
  }

  // A client that vanished during its download is taken to be loading its scene, which may last minutes.
  ptrdiff_t SeatsInWorld() {
    return std::ranges::count_if(harness_.GetServer().GetSeats().Report(), [](const SeatReport& seat) {
      return seat.state != SeatReport::State::kLoading;
    });
  }

  std::string Compare() const {
    for (const Guest& guest : guests_) {
      if (std::string difference = guest.IsConnected() ? guest.Difference(views_) : ""; !difference.empty())
        return difference;
    }
    return "";
  }

  const GameContent& content_;
  const Numbers& numbers_;
  bool is_tuned_;
  int longest_cut_;
  int chaos_frames_;
  const std::string key_ = "the simulation's key";
  Random random_;
  Caps largest_;
  ViewSettings views_;
  std::string complaint_;
  Harness harness_;
  std::optional<ClusterFaults> cluster_faults_;
  ReplicaChecker checker_;
  std::deque<Guest> guests_;
  KeyedRateLimits<ActorId> zaps_;
  bool beat_cooldown_ = false;
  int frame_ = 0;
  int stall_ends_ = 0;
};

using Edits = std::vector<std::pair<std::string, std::string>>;

GameContent LoadGameWithHills(int side, const Edits& edits = {}) {
  const std::filesystem::path folder = THRONG_SOURCE_DIR "/tests/simulation/game";
  Result<GameTexts> texts = ReadGameFolder(folder);
  if (!texts) throw std::runtime_error(texts.GetError().message);
  std::string& toml = texts->documents["game.toml"];
  for (const auto& [from, to] : edits) toml.replace(toml.find(from), from.size(), to);
  // At random, so that it does not compress.
  Random random(1);
  std::string rows;
  for (int y = 0; y < side; ++y) {
    rows += "[";
    for (int x = 0; x < side; ++x) rows += std::to_string(random.Between(-9000, 9000)) + ",";
    rows += "],\n";
  }
  texts->documents["hills.toml"] =
      "[Maps.Hills.Heightfield]\nOrigin = [99, 0, 0]\nCellSize = 1\nHeights = [\n" + rows + "]";
  Result<GameContent> content = LoadGame(folder, *texts);
  if (!content) throw std::runtime_error(content.GetError().message);
  return std::move(*content);
}

// No cooldown gets shorter, since Trial checks it.
Numbers LoadTunings() {
  const Edits slower{{"Cooldown = 0.5", "Cooldown = 0.8"}, {"Duration = 0.3", "Duration = 0.5"},
                     {"Length = 0.6", "Length = 0.9"},     {"Length = 0.5", "Length = 0.8"},
                     {"Multiply = 1.5", "Multiply = 1.2"}, {"RunSpeed = 9", "RunSpeed = 6, Gravity = 5"}};
  const Edits faster{{"Cost.Mana = 1", "Cost.Mana = 2"},
                     {"Length = 0.5", "Length = 0.25"},
                     {"Forward = 3", "Forward = 2"},
                     {"Max = 20, Default = 5", "Max = 20, Default = 6"},
                     {"Drain.Mana = 5", "Drain.Mana = 7"},
                     {"RunSpeed = \"Speed\"", "RunSpeed = \"Speed\", Acceleration = 90"}};
  Numbers numbers;
  for (const Edits& edits : {Edits{}, slower, faster})
    numbers.push_back(message::WelcomeTo(LoadGameWithHills(2, edits).definition).game);
  return numbers;
}

int Main(std::span<char*> arguments) {
  const bool has_edges = arguments.size() == 4 && arguments[3] == std::string_view("edges");
  const auto number = [&](size_t index) {
    return arguments.size() == 3 || has_edges ? ParseNumber(arguments[index]).value_or(-1) : -1;
  };
  if (std::min(number(1), number(2)) < 0 || std::max(number(1), number(2)) > 1e15)
    throw std::invalid_argument("usage: throng_simulation FIRST-SEED COUNT [edges]");
  const GameContent small = LoadGameWithHills(2);
  const GameContent large = LoadGameWithHills(200);
  const Numbers numbers = LoadTunings();
  spdlog::set_level(spdlog::level::off);

  const auto first = static_cast<uint64_t>(number(1));
  const auto count = static_cast<uint64_t>(number(2));
  uint64_t failures = 0;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    // Shown even if the run crashes.
    std::cerr << "seed " << seed << '\r';
    Trial run(seed % kSeedsPerRarity == 1 ? large : small, numbers, seed, has_edges);
    try {
      run.Play();
    } catch (const Violation& violation) {
      ++failures;
      std::cout << "seed " << seed << ", frame " << run.Frame() << ": it does not hold that "
                << violation.what() << '\n'
                << std::flush;
    }
  }
  std::cout << failures << " of " << count << " seeds failed\n";
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace
}  // namespace throng

int main(int argc, char** argv) {
  try {
    return throng::Main({argv, static_cast<size_t>(argc)});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
