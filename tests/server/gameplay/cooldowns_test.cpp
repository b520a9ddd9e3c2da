#include "tests/support/spells.h"

namespace throng {
namespace {

GameFiles GunGame(double cooldown, double global_cooldown, const GameFiles& scripts = {}) {
  return SmallGame(
      "Movement = {}\nAbilities = ['Fire']\nGlobalCooldown = " + std::to_string(global_cooldown) +
          "\n[Abilities.Fire]\nCooldown = " + std::to_string(cooldown) +
          (scripts.contains("fire.lua") ? "\nScript = 'fire.lua'" : ""),
      scripts);
}

}  // namespace

TEST_CASE("The rate of fire is what the longer cooldown says at any latency with no rejection") {
  const auto [own, global] = GENERATE(
      table<double, double>({{0.075, 0}, {0, 0.075}, {0.075, 0.07}, {0.11, 0.125}, {0.04, 0}, {0.02, 0}}));
  Stage stage(GunGame(own, global));
  const std::array gunners{&stage.Join(Link::Symmetric(20ms)), &stage.Join(Link::Symmetric(200ms, 0, 20ms))};
  stage.Run(2s);
  for (int frame = 0; frame < 12 * kFramesPerSecond; ++frame, stage.Step()) {
    for (const Viewer* gunner : gunners) REQUIRE(gunner->client.ExecuteAbility("Fire"));
  }
  stage.Run(1s);
  CAPTURE(own, global);
  for (const Viewer* gunner : gunners) {
    const auto verdicts = gunner->All<on::AbilityJudged>();
    CHECK(std::ranges::count(verdicts, Verdict::kAccepted, &on::AbilityJudged::verdict) ==
          std::ssize(verdicts));
    CHECK(static_cast<double>(verdicts.size()) == Approx(12 / std::max(own, global)).margin(1.5));
  }
}

TEST_CASE("A gun that has rested saves up no shots and one that is fired at its own rate is never refused") {
  Stage stage(GunGame(0.075, 0));
  const ActorId pawn = stage.Join().client.Pawn();
  const auto fires = [&] { return *stage.GetAbilities().ConfirmExecute({pawn, {}}) == Verdict::kAccepted; };
  const auto run_ticks = [&](int ticks) {
    for (int frame = 0; frame < ticks * kFramesPerTick; ++frame) stage.Step();
  };
  // The cooldown is two ticks and a quarter, and a timer may begin anywhere in this round.
  constexpr std::array kGaps{3, 2, 2, 2};
  for (size_t first = 0; first < kGaps.size(); ++first) {
    run_ticks(30);
    for (size_t shot = first; shot < first + 12; ++shot) {
      CHECK(fires());
      run_ticks(1);
      CHECK_FALSE(fires());
      run_ticks(kGaps[shot % kGaps.size()] - 1);
    }
  }
}

TEST_CASE("A client that floods a short cooldown with false frames gains one tolerance and no more") {
  Stage stage(GunGame(0.075, 0));
  RawPeer cheat(stage);
  cheat.Enter();
  stage.Run(2s);
  const Duration start = stage.GetWorld().Clock();
  for (int round = 0; round < 300; ++round) {
    for (const int64_t shift : {-100, 0, 100})
      cheat.Send(AbilityRequest{0, {}, stage.GetWorld().Now() + shift});
    cheat.Run(DurationOfFrames(kFramesPerTick));
  }
  const double seconds = ToSeconds(stage.GetWorld().Clock() - start);
  const double window =
      (RequestQueue::kMaxTicksBehind + RequestQueue::kMaxTicksAhead + 1.0) / kTicksPerSecond;
  const auto shots = static_cast<double>(std::ranges::count(cheat.verdicts, Verdict::kAccepted));
  CHECK(shots <= (seconds + window) / 0.075 + 1);
  CHECK(shots >= seconds / 0.075 - 4);
}

TEST_CASE("Delays that follow one another add up to their sum on the server and on the owner") {
  Stage stage(GunGame(0, 0, {{"fire.lua", R"(function T:ExecuteRemote(execution)
      for _ = 1, 100 do execution:WaitForDelay(0.021) end
      print(string.format("%.1f", execution:GetTimeSinceSyncTime()))
    end)"}}));
  Wizard gunner(stage);
  Duration taken{};
  std::function<void(Execution&, int)> wait = [&](Execution& execution, int left) {
    taken = execution.GetTimeSinceSyncTime();
    if (left > 0) execution.WaitForDelay(21ms, [&, left] { wait(execution, left - 1); });
  };
  gunner.on_execute = [&](Execution& execution) { wait(execution, 100); };
  REQUIRE(gunner.Execute("Fire") == "accepted");
  stage.Run(4s);
  CHECK(stage.log == "fire.lua:3: 2.1\n");
  CHECK(ToSeconds(taken) == Approx(2.1).margin(1.0 / kFramesPerSecond));
}

TEST_CASE("An owner predicts the server's state to the bit where no time is a whole number of ticks") {
  const uint64_t seed = GENERATE(1, 2, 3);
  Stage stage(SmallGame(R"(Movement = {}
    Abilities = ["Stab", "Rally", "Rest"]
    GlobalCooldown = 0.045
    Attributes = ["Health"]
    [Attributes]
    Health = { Max = 500, Default = 100 }
    [Effects]
    Bleed = { Duration = 4.01, Period = 0.41, MaxStacks = 3, Stacking = "Independent", Modifiers = [{ Attribute = "Health", Add = -9 }] }
    Courage = { Duration = 3.33, Modifiers = [{ Attribute = "Health", Add = 50 }] }
    Mend = { Duration = 2.9, Period = 0.013, Modifiers = [{ Attribute = "Health", Add = 0.4 }] }
    [Abilities]
    Stab = { Cooldown = 0.075, Effects = ["Bleed"] }
    Rally = { Cooldown = 0.61, Effects = ["Courage"] }
    Rest = { Cooldown = 3.7, Effects = ["Mend"] })"),
              WithCaps(8, 8, seed));
  const Wizard owner(stage, BadLink());
  Random random(seed);
  for (const char* ability : {"Stab", "Rally", "Rest"})
    stage.GetAbilities().HooksOf(owner.Id(ability)).can_execute = [&](const Cast&) {
      return random.Chance(0.8);
    };
  for (int frame = 0; frame < 10 * kFramesPerSecond; ++frame, stage.Step())
    owner.Execute(std::array{"Stab", "Rally", "Rest"}[random.Below(3)]);
  stage.RunUntil([&] { return owner.client.UnansweredRequests() == 0; });
  stage.Run(500ms);
  REQUIRE_FALSE(stage.GetAbilities().Components().Of(owner.pawn).State().effects.empty());

  for (int frame = 0; frame < 4 * kFramesPerSecond; ++frame, stage.Step()) {
    AbilityComponent truth = stage.GetAbilities().Components().Of(owner.pawn);
    AbilityComponent predicted = *owner.client.GetAbilityComponent(owner.pawn);
    const TickNumber tick = std::max(truth.State().tick, predicted.State().tick);
    truth.Advance(tick);
    predicted.Advance(tick);
    REQUIRE(predicted.State() == truth.State());
  }
  for (const on::AbilityJudged& judged : owner.viewer.All<on::AbilityJudged>())
    CHECK((judged.verdict == Verdict::kAccepted || judged.verdict == Verdict::kCannotExecute));
}

}  // namespace throng
