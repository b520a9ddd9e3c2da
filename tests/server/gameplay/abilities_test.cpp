#include "tests/support/catch.h"
#include "tests/support/stage.h"

namespace throng {
namespace {

// Skips the client's own check.
std::string AskServer(Stage& stage, const Viewer& caster, const std::string& ability) {
  REQUIRE(caster.client.RequestAbility(AbilityNamed(ability)));
  stage.RunUntil([&] { return caster.client.UnansweredRequests() == 0; });
  return std::string(NameOf(caster.All<on::AbilityJudged>().back().verdict));
}

std::string Execute(const Viewer& caster, const std::string& ability) {
  return std::string(NameOf(*caster.client.ExecuteAbilityById(AbilityNamed(ability))));
}

}  // namespace

TEST_CASE("The owner gets the verdict and only the caster's foreground gets the execution") {
  Stage stage(WithCaps(1, 5));
  const Viewer& caster = stage.Join();
  const Viewer& near = stage.Join();
  const Viewer& far = stage.Join();
  stage.GetWorld().SetPose(near.client.Pawn(), At(2));
  stage.GetWorld().SetPose(far.client.Pawn(), At(50));
  stage.Run(500ms);
  REQUIRE(far.LevelOf(caster.client.Pawn()) == "midground");

  CHECK(AskServer(stage, caster, "Wave") == "accepted");
  CHECK(AskServer(stage, caster, "Wave") == "cooldown");
  stage.Run(200ms);

  REQUIRE(near.All<on::AbilityExecuted>().size() == 1);
  CHECK(near.All<on::AbilityExecuted>()[0].actor == caster.client.Pawn());
  CHECK(near.All<on::AbilityExecuted>()[0].ability == AbilityNamed("Wave"));
  CHECK(near.All<on::AbilityJudged>().empty());
  CHECK(far.All<on::AbilityExecuted>().empty());
  CHECK(caster.All<on::AbilityExecuted>().empty());
}

TEST_CASE("An ability works only while the server has granted it") {
  Stage stage;
  const Viewer& caster = stage.Join();
  CHECK(Execute(caster, "Secret") == "not_granted");
  CHECK(AskServer(stage, caster, "Secret") == "not_granted");

  stage.GetAbilities().Components().Grant(caster.client.Pawn(), AbilityNamed("Secret"));
  stage.Run(100ms);
  CHECK(caster.All<on::AbilityGrantChanged>().back().granted);
  CHECK(Execute(caster, "Secret") == "accepted");
  stage.Run(1s);
  CHECK(caster.All<on::AbilityJudged>().back().verdict == Verdict::kAccepted);

  stage.GetAbilities().Components().Revoke(caster.client.Pawn(), AbilityNamed("Secret"));
  CHECK(AskServer(stage, caster, "Secret") == "not_granted");
  CHECK(Execute(caster, "Secret") == "not_granted");
}

TEST_CASE("The global cooldown blocks other abilities and each ability waits for its own") {
  Stage stage;
  const Viewer& caster = stage.Join();
  CHECK(Execute(caster, "Blast") == "accepted");
  CHECK(Execute(caster, "Wave") == "global_cooldown");
  CHECK(AskServer(stage, caster, "Wave") == "global_cooldown");
  stage.Run(200ms);
  CHECK(AskServer(stage, caster, "Wave") == "accepted");
  stage.Run(4s);
  CHECK(Execute(caster, "Blast") == "cooldown");
  CHECK(AskServer(stage, caster, "Blast") == "cooldown");
  stage.Run(1s);
  CHECK(AskServer(stage, caster, "Blast") == "accepted");
}

TEST_CASE("CanExecute is checked on both sides") {
  Stage stage;
  const Viewer& caster = stage.Join();
  caster.client.SetInput({.jump = true});
  stage.Run(200ms);
  CHECK(Execute(caster, "Roll") == "cannot_execute");
  CHECK(AskServer(stage, caster, "Roll") == "cannot_execute");
  stage.Run(1s);
  CHECK(AskServer(stage, caster, "Roll") == "accepted");
}

TEST_CASE("A rejection by the server's own CanExecute starts no cooldown on either side") {
  Stage stage;
  stage.GetAbilities().HooksOf(AbilityNamed("Blast")).can_execute = [&](const Cast& cast) {
    return stage.GetWorld().Read(cast.caster, PropertyNamed("Glowing")) == Value{true};
  };
  const Viewer& caster = stage.Join();
  CHECK(Execute(caster, "Blast") == "accepted");
  stage.Run(150ms);
  CHECK(caster.All<on::AbilityJudged>().back().verdict == Verdict::kCannotExecute);

  stage.Write(caster.client.Pawn(), "Glowing", true);
  CHECK(Execute(caster, "Blast") == "accepted");
  stage.Run(150ms);
  CHECK(caster.All<on::AbilityJudged>().back().verdict == Verdict::kAccepted);
}

TEST_CASE("A cooldown used as fast as allowed for a minute lands as often at any latency with no rejection") {
  Stage stage(WithCaps(50, 500, GENERATE(1, 2, 3)));
  const std::array casters{&stage.Join(Link::Symmetric(20ms)),
                           &stage.Join(Link::Symmetric(250ms, 0, GENERATE(20ms, 40ms)))};
  for (int frame = 0; frame < 60 * kFramesPerSecond; ++frame) {
    for (const Viewer* caster : casters) Execute(*caster, "Wave");
    stage.Step();
  }
  stage.Run(1s);
  const auto landed = [](const Viewer* caster) {
    const auto verdicts = caster->All<on::AbilityJudged>();
    CHECK(std::ranges::count(verdicts, Verdict::kAccepted, &on::AbilityJudged::verdict) ==
          std::ssize(verdicts));
    return static_cast<double>(verdicts.size());
  };
  CHECK(landed(casters[0]) == Approx(120).margin(1));
  CHECK(landed(casters[1]) == Approx(landed(casters[0])).margin(1));
}

TEST_CASE("A cast during a stall of the server cools down by the server's clock") {
  Stage stage;
  const Viewer& caster = stage.Join();
  stage.GetHarness().StallServer(true);
  stage.Run(3s);
  CHECK(Execute(caster, "Wave") == "accepted");
  stage.GetHarness().StallServer(false);
  stage.Run(1s);

  CHECK(Execute(caster, "Wave") == "accepted");
  stage.Run(200ms);
  CHECK(caster.All<on::AbilityJudged>().at(1).verdict == Verdict::kAccepted);
}

TEST_CASE("A client that lies about its frames gains one tolerance and no more") {
  Stage stage;
  RawPeer cheat(stage);
  cheat.Enter();
  stage.Run(2s);
  for (int round = 0; round < 100; ++round) {
    for (const int64_t shift : {-100, 0, 100'000}) {
      cheat.Send(AbilityRequest{0, AbilityNamed("Wave"), stage.GetWorld().Now() + shift});
    }
    cheat.Run(100ms);
  }
  REQUIRE(cheat.verdicts.size() == 300);
  CHECK(std::ranges::count(cheat.verdicts, Verdict::kAccepted) <= 10 * 2 + 2);

  cheat.Send(AbilityRequest{0, static_cast<AbilityId>(9999), stage.GetWorld().Now()});
  cheat.Run(100ms);
  CHECK(cheat.verdicts.back() == Verdict::kNotGranted);
}

}  // namespace throng
