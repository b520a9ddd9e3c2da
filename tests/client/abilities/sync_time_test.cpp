#include "tests/support/spells.h"

namespace throng {
namespace {

constexpr Duration kNovaDelay = 500ms;

// A client on a link with no latency, which chooses how late it acknowledges and what sync time it names.
struct Backdater {
  explicit Backdater(Stage& on) : stage(on), promises(stage), peer(stage) {
    peer.Enter();
    peer.Run(3s);
  }

  void Acknowledge(Duration late_by, Duration time) {
    for (int64_t frames = FrameAt(time).value; frames > 0; --frames) {
      message::Input input;
      input.receipt.levels.foreground.Add(stage.GetWorld().Now().value - 1 - FrameAt(late_by).value);
      input.receipt.stream = Wrap(stage.GetWorld().Now().value);
      peer.Send(Channel::kInput, encoder.Encode(input));
      peer.Run(DurationOfFrames(1));
    }
  }

  // How much sooner than an honest one its Nova lands, in seconds.
  double Gain(Duration backdated_by) {
    const Duration honest = stage.GetWorld().Clock() + kNovaDelay;
    peer.Send(AbilityRequest{
        .ability = promises.Id("Nova"), .sync_time = honest - backdated_by, .target = {{peer.pawn}}});
    promises.viewer.log.clear();
    peer.Run(200ms);
    const auto seen = promises.viewer.All<on::AbilityExecuted>();
    REQUIRE(seen.size() == 1);
    return ToSeconds(honest - seen[0].sync_time);
  }

  Stage& stage;
  Wizard promises;
  RawPeer peer;
  StateEncoder encoder;
};

}  // namespace

TEST_CASE("A stall of the server refuses no honest request and delays none beyond its end") {
  const Duration stall = GENERATE(Duration(150ms), 700ms, 3s);
  const auto stall_of = GENERATE(&Harness::StallServer, &Harness::StallShards);
  // At its start, at its end, and before the next ping.
  const Duration cast_at = GENERATE_COPY(Duration(0s), stall, stall + 50ms);
  Stage stage(SpellGame());
  Wizard caster(stage);
  std::optional<Instant> landed;
  stage.GetAbilities().HooksOf(caster.Id("Nova")).execute_remote = [&](Execution& execution) {
    execution.WaitForSync([&] { landed = stage.GetHarness().Now(); });
  };
  stage.Run(3s);

  const Instant start = stage.GetHarness().Now();
  for (int64_t frame = 0; frame < FrameAt(stall + 1s).value; ++frame) {
    (stage.GetHarness().*stall_of)(frame < FrameAt(stall).value);
    if (frame == FrameAt(cast_at).value) REQUIRE(caster.Execute("Nova") == "accepted");
    stage.Step();
  }
  CAPTURE(stall.count(), cast_at.count());
  CHECK(caster.LastVerdict() == "accepted");
  REQUIRE(landed);
  CHECK(ToSeconds(*landed - start - std::max(stall, cast_at) - kNovaDelay) == Approx(0).margin(0.2));
}

TEST_CASE("An owner whose request was held up fires with the others at the sync time that the server chose") {
  Stage stage(SpellGame());
  Wizard caster(stage);
  Wizard viewer(stage);
  std::vector<Duration> fired;
  caster.on_execute = viewer.on_execute = [&](Execution& execution) {
    execution.WaitForSync([&] { fired.push_back(stage.GetWorld().Clock()); });
  };
  stage.Run(3s);

  const Duration asked = stage.GetWorld().Clock();
  REQUIRE(caster.Execute("Nova") == "accepted");
  stage.GetHarness().StallShards(true);
  stage.Run(350ms);
  stage.GetHarness().StallShards(false);
  stage.Run(1s);
  REQUIRE(fired.size() == 2);
  CHECK(fired[0] > asked + kNovaDelay + 200ms);
  CHECK(std::chrono::abs(fired[1] - fired[0]) <= 17ms);
}

TEST_CASE("An honest sync time stands on any link up to a round trip of 0.8 s") {
  const Duration round_trip = GENERATE(0ms, 100ms, 400ms, 800ms);
  Stage stage(SpellGame());
  Wizard caster(stage, Link::Symmetric(round_trip, 0, round_trip / 20));
  std::vector<Duration> named;
  std::vector<Duration> taken;
  caster.on_execute = [&](Execution& execution) { named.push_back(execution.sync_time); };
  stage.GetAbilities().HooksOf(caster.Id("Nova")).execute_remote = [&](Execution& execution) {
    taken.push_back(execution.sync_time);
  };
  stage.Run(2s);
  // A slip of the server's clock must not make the link seem shorter.
  stage.GetHarness().StallServer(true);
  stage.Run(round_trip * 3 / 4);
  stage.GetHarness().StallServer(false);
  stage.Run(3s);

  for (int cast = 0; cast < 8; ++cast) {
    REQUIRE(caster.Execute("Nova") == "accepted");
    stage.Run(1020ms);
  }
  CAPTURE(round_trip.count());
  CHECK(taken == named);
}

TEST_CASE("A client moves a sync time only by half of the round trip that the server measures and 0.1 s") {
  Stage stage(SpellGame());
  Backdater cheat(stage);
  const auto about = [](double seconds) { return Approx(seconds).margin(0.035); };
  CHECK(cheat.Gain(900ms) == about(0.1));
  cheat.Acknowledge(0ms, 1s);
  CHECK(cheat.Gain(900ms) == about(0.1));
  CHECK(cheat.Gain(-1h) == about(-0.04));

  SECTION("acknowledging late for a moment gains nothing") {
    cheat.Acknowledge(600ms, 4s);
    CHECK(cheat.Gain(900ms) == about(0.1));
  }
  SECTION("nor does acknowledging what was never sent") {
    cheat.Acknowledge(-10s, 11s);
    CHECK(cheat.Gain(900ms) == about(0.1));
  }
  SECTION("a client that is late all along has a slow link") {
    cheat.Acknowledge(400ms, 11s);
    CHECK(cheat.Gain(900ms) == about(0.3));
    cheat.Acknowledge(0ms, 50ms);
    CHECK(cheat.Gain(900ms) == about(0.1));
  }
  SECTION("and no link explains more than half a second") {
    cheat.Acknowledge(2s, 13s);
    CHECK(cheat.Gain(3s) == about(0.5));
  }
}

}  // namespace throng
