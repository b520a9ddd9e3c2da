// usage: throng_simulation FIRST-SEED COUNT
// For each seed, clients join, leave, move, cast and call while the network, the server and the settings
// misbehave. Promises are checked on every frame. Then all is healed, and every replica must come to equal
// the world. It all runs over real ENet, on virtual time.
#include <spdlog/spdlog.h>

#include <iostream>
#include <tuple>

#include "common/base/random.h"
#include "common/base/text.h"
#include "server/config/game_files/game_loader.h"
#include "tests/simulation/promise_checker.h"
#include "tests/support/enet_network.h"
#include "tests/support/replica_difference.h"
#include "tools/harness/harness.h"
#include "tools/harness/replica_checker.h"

namespace throng {
namespace {

using namespace std::chrono_literals;

constexpr int kChaosFrames = 10 * kFramesPerSecond;

// One seed in this many lasts well beyond any timeout, and another has a game that takes seconds to send.
constexpr uint64_t kSeedsPerRarity = 10;
constexpr int kLongChaosFrames = 3 * kChaosFrames;

constexpr int kMaxHealingFrames = 20 * kFramesPerSecond;
constexpr uint32_t kAccounts = 6;
constexpr uint32_t kMaxFaultFrames = 2 * kFramesPerSecond;

// Casts that were held up may come together: the server's window for a request's frame, and its wait for a
// step.
constexpr Duration kCooldownSlack =
    DurationOfFrames((RequestQueue::kMaxTicksBehind + RequestQueue::kMaxTicksAhead + 1) * kFramesPerTick +
                     RequestQueue::kMaxWaitFrames);

class Trial {
 public:
  Trial(const GameContent& content, uint64_t seed)
      : content_(content),
        chaos_frames_(seed % kSeedsPerRarity == 0 ? kLongChaosFrames : kChaosFrames),
        random_(seed),
        harness_(content, Options(seed)) {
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
      for (Guest& guest : guests_) Act(guest);
      Step();
    }

    Heal();
    std::string difference = "nothing was compared";
    for (int calm = 0; calm < kFramesPerSecond / 2; ++frame_) {
      if (frame_ > chaos_frames_ + kMaxHealingFrames)
        throw Violation("a healed replica equals the world: " + difference);
      Step();
      if (frame_ % 5 == 0) difference = Compare();
      calm = difference.empty() ? calm + 1 : 0;
    }
  }

  int Frame() const { return frame_; }

 private:
  struct Guest {
    Harness::Player& player;
    uint32_t account = 0;
    Link weather;
    bool is_greedy = false;  // it asks for abilities whatever its own check says
    PromiseChecker promises{player.client};
    bool has_left = false;
    int fault_ends = 0;
    int64_t said = 0;
  };

  HarnessOptions Options(uint64_t seed) {
    HarnessOptions options{.shards = 1 + random_.Below(3), .seed = seed, .make_network = EnetNetwork::Make};
    options.server.seed = seed;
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
    const Link weather = DrawWeather();
    guests_.push_back(
        {harness_.Join(weather, {.token = SignToken(claims, key_)}), account, weather, random_.Chance(0.4)});
  }

  void Disturb() {
    Server& server = harness_.GetServer();
    if (random_.Chance(0.008)) LogIn();
    if (random_.Chance(0.005)) server.SetViewSettings(views_ = DrawViews());
    if (random_.Chance(0.001)) server.ReloadScripts(content_.sources);
    if (random_.Chance(0.002)) server.SetTokenKeys({"another key", key_});
    if (random_.Chance(0.0005)) EnetNetwork::Current().StepWallClock(FromSeconds(random_.Between(-100, 100)));
    if (frame_ >= stall_ends_) harness_.StallServer(false);
    if (frame_ >= stall_ends_ && random_.Chance(0.002)) {
      random_.Chance(0.5) ? harness_.StallServer(true) : harness_.StallShards(true);
      stall_ends_ = frame_ + static_cast<int>(random_.Below(kMaxFaultFrames));
    }

    for (Guest& guest : guests_) {
      if (frame_ < guest.fault_ends) continue;
      guest.player.link = guest.weather;
      guest.player.frozen = false;
      if (!random_.Chance(0.003)) continue;
      const uint32_t fault = random_.Below(4);
      guest.player.frozen = fault == 0;
      if ((fault & 1) != 0) guest.player.link.up.loss = 1;
      if ((fault & 2) != 0) guest.player.link.down.loss = 1;
      guest.fault_ends = frame_ + static_cast<int>(random_.Below(kMaxFaultFrames));
    }
  }

  ActorId AnyActor() {
    const std::vector<ActorId> actors = harness_.GetWorld().Actors();
    return actors[random_.Below(static_cast<uint32_t>(actors.size()))];
  }

  // Much of this is refused, as a real player's would be.
  void Act(Guest& guest) {
    Client& client = guest.player.client;
    if (client.State() != ClientState::kReady || guest.player.frozen) return;
    const ActorId pawn = client.Pawn();
    const ActorType& type = client.Game().Type(client.Game().pawn_type);
    const auto tilt = [&] { return static_cast<int16_t>(random_.Next()); };
    const auto small = [&] { return int64_t{random_.Below(16)}; };
    const auto property = [&](std::string_view name) { return type.FindProperty(name).value(); };
    if (guest.is_greedy && random_.Chance(0.3)) std::ignore = client.RequestAbility(Named("Zap"));

    switch (random_.Below(64)) {
      case 0:
      case 1: return client.SetInput({tilt(), tilt(), static_cast<Angle>(tilt()), random_.Chance(0.3)});
      case 2: std::ignore = client.ExecuteAbility("Zap"); break;
      case 3: std::ignore = client.ExecuteAbility("Dash"); break;
      case 4:
      case 5: std::ignore = client.ExecuteAbility("Swing"); break;
      case 6: std::ignore = client.RequestAbility(Named("Hex"), TargetHandle::OfActor(AnyActor())); break;
      case 7:
        std::ignore =
            random_.Chance(0.5) ? client.JumpToSection("Down") : client.CancelAbility(Named("Dash"));
        break;
      case 8:
        std::ignore = client.Write(pawn, property(random_.Chance(0.5) ? "Hat" : "Emote"), small());
        break;
      case 9: std::ignore = client.WriteElement(pawn, property("Bag"), random_.Below(16), small()); break;
      case 10: std::ignore = client.Write(pawn, property("Friend"), AnyActor()); break;
      case 11:
      case 12:
        guest.said += client.Call(pawn, type.FindRpc("Say").value(), List{guest.said + 1}) ? 1 : 0;
        break;
      case 13: std::ignore = client.ChangeRelevancy(relevancy::SetPriority{AnyActor(), Priority{1}}); break;
      case 14:
        if (random_.Chance(0.3)) std::ignore = client.Call(pawn, type.FindRpc("Poke").value());
        break;
      case 15:
        guest.has_left = random_.Chance(0.04);
        if (guest.has_left) client.Leave();
        break;
      default: break;
    }
  }

  void Step() {
    harness_.Step([this] { checker_.Record(harness_.GetWorld()); });
    for (Guest& guest : guests_) {
      const Client& client = guest.player.client;
      if (guest.player.frozen || client.Events().empty()) continue;
      guest.promises.Observe(largest_);
      if (client.State() <= ClientState::kReady) checker_.Check(client);
      for (const ClientEvent& event : client.Events()) {
        if (const auto* end = std::get_if<on::Disconnected>(&event)) CheckEnd(guest, end->reason);
      }
    }
    Expect(checker_.Violations() == 0, "a decoded pose is within half its resolution of the server's");
    Expect(!beat_cooldown_, "no cooldown is beaten");
    if (!complaint_.empty()) throw Violation("the scripts have no complaint: " + complaint_);
  }

  void CheckEnd(const Guest& guest, DisconnectReason reason) const {
    const bool has_rival = std::ranges::count(guests_, guest.account, &Guest::account) > 1;
    const bool is_due =
        (reason == DisconnectReason::kLeft && guest.has_left) ||
        (reason == DisconnectReason::kReplaced && has_rival) ||
        (reason == DisconnectReason::kTimeout && guest.player.host.TotalTraffic().received == 0);
    if (!is_due) throw Violation("no honest client is dropped: " + std::string(NameOf(reason)));
  }

  void Heal() {
    harness_.StallServer(false);
    harness_.GetServer().SetGameSettings({true});
    for (Guest& guest : guests_) {
      guest.player.link = Link::Symmetric(40ms);
      guest.player.frozen = false;
      guest.player.client.SetInput({});
    }
  }

  std::string Compare() {
    const World& world = harness_.GetWorld();
    int playing = 0;
    for (const Guest& guest : guests_) {
      const Client& client = guest.player.client;
      if (client.State() == ClientState::kDisconnected) continue;
      ++playing;
      if (client.State() != ClientState::kReady || !world.Contains(client.Pawn()))
        return "a client is not playing";
      if (std::string difference = FindDifference(world, client); !difference.empty()) return difference;

      const auto [background, midground, foreground] = client.ActorCounts();
      if (std::cmp_not_equal(foreground, views_.foreground_cap + 1) ||
          std::cmp_not_equal(midground, views_.midground_cap))
        return "the levels are not filled to their caps";
      if (client.GetPose(client.Pawn()) != world.PoseOf(client.Pawn())) return "the predicted pose";
      const AbilityComponent& truth =
          harness_.GetServer().GetSimulation().GetAbilities().Components().Of(client.Pawn());
      if (client.GetAbilityComponent(client.Pawn())->State().bases != truth.State().bases ||
          client.UnansweredRequests() > 0)
        return "the predicted attributes";
      if (client.Read(client.Pawn(), world.TypeOf(client.Pawn()).FindProperty("Secret").value()) !=
          Value{guest.said})
        return "the last call's effect";

      bool animates = false;
      client.ForEachActor([&](const Actor& actor) { animates |= client.GetMontage(actor.id).has_value(); });
      if (animates) return "a montage goes on";
    }
    return playing == harness_.GetServer().ClientCount() ? "" : "the number of seats taken";
  }

  const GameContent& content_;
  int chaos_frames_;
  const std::string key_ = "the simulation's key";
  Random random_;
  Caps largest_;
  ViewSettings views_;
  std::string complaint_;
  Harness harness_;
  ReplicaChecker checker_;
  std::deque<Guest> guests_;
  KeyedRateLimits<ActorId> zaps_;
  bool beat_cooldown_ = false;
  int frame_ = 0;
  int stall_ends_ = 0;
};

GameContent LoadGameWithHills(int side) {
  const std::filesystem::path folder = THRONG_SOURCE_DIR "/tests/simulation/game";
  Result<GameTexts> texts = ReadGameFolder(folder);
  if (!texts) throw std::runtime_error(texts.GetError().message);
  std::string row;
  std::string rows;
  for (int x = 0; x < side; ++x) row += "1,";
  for (int y = 0; y < side; ++y) rows += "[" + row + "],\n";
  texts->documents["hills.toml"] =
      "[Maps.Hills.Heightfield]\nOrigin = [99, 0, 0]\nCellSize = 1\nHeights = [\n" + rows + "]";
  Result<GameContent> content = LoadGame(folder, *texts);
  if (!content) throw std::runtime_error(content.GetError().message);
  return std::move(*content);
}

int Main(std::span<char*> arguments) {
  const auto number = [&](size_t index) {
    return arguments.size() == 3 ? ParseNumber(arguments[index]).value_or(-1) : -1;
  };
  if (std::min(number(1), number(2)) < 0 || std::max(number(1), number(2)) > 1e15)
    throw std::invalid_argument("usage: throng_simulation FIRST-SEED COUNT");
  const GameContent small = LoadGameWithHills(2);
  const GameContent large = LoadGameWithHills(200);
  spdlog::set_level(spdlog::level::off);

  const auto first = static_cast<uint64_t>(number(1));
  const auto count = static_cast<uint64_t>(number(2));
  uint64_t failures = 0;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    // Shown even if the run crashes.
    std::cerr << "seed " << seed << '\r';
    Trial run(seed % kSeedsPerRarity == 1 ? large : small, seed);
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
