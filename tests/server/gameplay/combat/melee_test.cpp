#include "tests/support/moves.h"

namespace throng {
namespace {

double DamageTo(Stage& stage, ActorId actor) { return 1000 - AttributeOf(stage, actor, "Health"); }

GameFiles WithRewindOf(const std::string& seconds) {
  GameFiles files = MovesGame();
  files["game.toml"] = ReplaceAll(files["game.toml"], "[Game]", "[Game]\nMaxRewind = " + seconds);
  return files;
}

// A dummy runs across in front of the attacker, who thrusts when it is drawn `aim` metres short of the line.
double DamageToARunner(Stage& stage, double aim) {
  const Wizard attacker(stage, FarLink(0, 10ms));
  const ActorId runner = SpawnDummy(stage, At(2, -15));
  BodiesOf(stage).Steer(runner, 0, MoveInput::kFullTilt);
  stage.Run(1s);
  stage.RunUntil([&] { return ToMetres(attacker.client.GetPose(runner).value().position.y) >= -aim; });
  REQUIRE(attacker.Execute("Heavy") == "accepted");
  stage.Run(1s);
  return DamageTo(stage, runner);
}

}  // namespace

TEST_CASE("At 200 ms a swing that connects on the attacker's screen hits and one that does not misses") {
  const auto [aim, damage] =
      GENERATE(table<double, double>({{0.75, 50}, {0.2, 50}, {1.3, 50}, {1.9, 0}, {-0.3, 0}}));
  Stage stage(MovesGame());
  CAPTURE(aim);
  CHECK(DamageToARunner(stage, aim) == damage);
}

TEST_CASE("A view time beyond the rewind limit is clamped") {
  // The view is 0.3 s old, and the runner goes a metre in the 0.2 s that are not granted.
  const auto [aim, damage] = GENERATE(table<double, double>({{0.75, 0}, {1.75, 50}}));
  Stage stage(WithRewindOf("0.1"));
  CHECK(DamageToARunner(stage, aim) == damage);
}

TEST_CASE("A swing at a dashing target hits where its root motion was drawn") {
  const auto [aim, damage] = GENERATE(table<double, double>({{0.4, 50}, {1.4, 50}, {2.2, 0}, {-0.2, 0}}));
  Stage stage(MovesGame());
  const Wizard attacker(stage, FarLink());
  const ActorId dasher = SpawnDummy(stage, {At(2, -4).position, FromDegrees(90)});
  stage.Run(1s);
  ExecuteOnServer(stage, dasher, "Dash");
  stage.RunUntil([&] { return ToMetres(attacker.client.GetPose(dasher).value().position.y) >= -aim; });
  REQUIRE(attacker.Execute("Heavy") == "accepted");
  stage.Run(1s);
  CAPTURE(aim);
  CHECK(DamageTo(stage, dasher) == damage);
}

TEST_CASE("No rewind crosses a teleport") {
  Stage stage(WithOwnerMoving(MovesGame()));
  const Wizard attacker(stage, FarLink());
  const Wizard target(stage);
  const bool leaves = GENERATE(true, false);
  stage.GetServer().GetSimulation().Teleport(target.pawn, At(leaves ? 1 : 9));
  stage.Run(1s);

  REQUIRE(attacker.Execute("Light") == "accepted");
  stage.RunUntil([&] { return BodiesOf(stage).PlaybackOf(attacker.pawn).IsLive(); });
  stage.GetServer().GetSimulation().Teleport(target.pawn, At(leaves ? 9 : 1));
  stage.Run(1s);
  CHECK(DamageTo(stage, target.pawn) == 0);

  REQUIRE(attacker.Execute("Light") == "accepted");
  stage.Run(1s);
  CHECK(DamageTo(stage, target.pawn) == (leaves ? 0 : 10));
}

TEST_CASE("A swing hits the nearest in its shape once each") {
  Stage stage(MovesGame());
  const Wizard attacker(stage, FarLink());
  std::vector<ActorId> dummies;
  for (const Pose& pose : {At(1.7), At(1, 0.5), At(0.8), At(-1), At(0.6, 1.2), At(1, 0, 2.5)})
    dummies.push_back(stage.Spawn(pose, "Dummy"));
  stage.Run(1s);
  REQUIRE(attacker.Execute("Light") == "accepted");
  stage.Run(1s);

  std::vector<double> damage;
  damage.reserve(dummies.size());
  for (const ActorId dummy : dummies) damage.push_back(DamageTo(stage, dummy));
  CHECK(damage == std::vector<double>{0, 10, 10, 0, 0, 0});
  CHECK(DamageTo(stage, attacker.pawn) == 0);
}

TEST_CASE("At 20% loss each press advances a combo once") {
  Stage stage(MovesGame(), WithCaps(50, 500, GENERATE(1, 2, 3, 4)));
  const Wizard attacker(stage, Link::Symmetric(200ms, 0.2, 20ms, 0.1));
  const ActorId dummy = SpawnDummy(stage, At(1));
  stage.Run(2s);

  Lines expected;
  for (int combo = 0; combo < 9; ++combo) {
    for (int press = 0; press <= combo % 3; ++press) {
      REQUIRE(attacker.Execute("Light") == (press == 0 ? "accepted" : "buffered"));
      expected.emplace_back(std::array{"First", "Second", "Third"}[press]);
      stage.Run(press == 0 ? 100ms : 450ms);
    }
    stage.Run(1500ms);
  }
  CHECK(StartsOf(attacker.viewer, attacker.pawn) == expected);
  CHECK(AttributeOf(stage, attacker.pawn, "Stamina") == 1000 - 9 * 1 - 6 * 10 - 3 * 100);
  CHECK(DamageTo(stage, dummy) == 9 * 10 + 6 * 20 + 3 * 30);
}

TEST_CASE("A gap in the inputs holds movement briefly and repeats no button") {
  Stage stage(MovesGame());
  const Wizard player(stage);
  player.client.SetInput({.x = MoveInput::kFullTilt, .jump = true});
  REQUIRE(player.Execute("Light") == "accepted");
  stage.Step();
  player.viewer.link.up.loss = 1;
  int take_offs = 0;
  stage.each_frame = [&, was = 0]() mutable {
    const int32_t z = stage.GetWorld().PoseOf(player.pawn).position.z;
    take_offs += std::exchange(was, z) == 0 && z > 0 ? 1 : 0;
  };
  stage.Run(4s);
  CHECK(take_offs == 1);
  CHECK(BodiesOf(stage).PlaybackOf(player.pawn).play == 1);
  CHECK(ToMetres(stage.GetWorld().PoseOf(player.pawn).position.x) == Approx(1.25).margin(0.2));
}

TEST_CASE("The kind of the next press chooses the follow-up and a press outside the window chooses none") {
  Stage stage(MovesGame());
  const Wizard attacker(stage, FarLink());
  const auto [next, wait, verdict, second] = GENERATE(
      table<std::string, Duration, std::string, std::string>({{"Light", 500ms, "accepted", "Second"},
                                                              {"Heavy", 100ms, "buffered", "Third"},
                                                              {"Charge", 100ms, "buffered", "Wound"},
                                                              {"Light", 900ms, "accepted", "First"}}));
  REQUIRE(attacker.Execute("Light") == "accepted");
  stage.Run(wait);
  CHECK(attacker.Execute(next) == verdict);
  stage.Run(600ms);
  CHECK(StartsOf(attacker.viewer, attacker.pawn) == Lines{"First", second});
  if (second == "Third") CHECK(attacker.Execute("Light") == "blocked");
  CHECK(attacker.client.Corrections() == 0);
}

TEST_CASE("A charge grows while it is held by the owner's steps whatever the link") {
  const auto [held, damage] = GENERATE(table<Duration, double>({{0ms, 100}, {500ms, 200}, {2300ms, 300}}));
  Stage stage(MovesGame());
  const Wizard attacker(stage, FarLink(0.1, 30ms));
  const ActorId dummy = SpawnDummy(stage, At(1));
  stage.Run(2s);
  REQUIRE(attacker.Execute("Charge") == "accepted");
  stage.Run(held);
  CHECK(DamageTo(stage, dummy) == 0);
  REQUIRE(attacker.client.ReleaseAbility(attacker.Id("Charge")));
  stage.Run(1s);
  CHECK(DamageTo(stage, dummy) == Approx(damage).margin(4));
}

TEST_CASE("An invulnerable window or the target's script stops a hit and a script may scale it") {
  const auto [defence, damage] = GENERATE(table<std::string, double>(
      {{"", 50},
       {"Evade", 0},
       {"return false", 0},
       {"return hit.Attack == 'Thrust' and hit.Kind == 'Heavy' and hit.Attacker and hit.Power / 2", 25}}));
  Stage stage(
      MovesGame({{"player.lua", "function T:OnHit(hit) " + (defence == "Evade" ? "" : defence) + " end"}}));
  const Wizard attacker(stage);
  const Wizard target(stage);
  stage.GetWorld().SetPose(target.pawn, At(1));
  stage.Run(1s);
  if (defence == "Evade") REQUIRE(target.Execute("Evade") == "accepted");
  REQUIRE(attacker.Execute("Heavy") == "accepted");
  stage.Run(700ms);
  CHECK(DamageTo(stage, target.pawn) == damage);
  CHECK(target.Has("State.Stunned") == (damage > 0));
}

TEST_CASE("No more frames are kept for rewinding than the limit reaches") {
  Stage stage(WithRewindOf("0.2"));
  stage.AddCrowd(10'000);
  Simulation& simulation = stage.GetServer().GetSimulation();
  std::vector<std::weak_ptr<const Frame>> frames;
  frames.reserve(100);
  for (int frame = 0; frame < 100; ++frame) frames.emplace_back(simulation.Publish().state);
  CHECK(std::ranges::count(frames, false, &std::weak_ptr<const Frame>::expired) == 12);
}

TEST_CASE("An owner can neither cancel an attack nor loose it from its execution by repeating a number") {
  const bool repeats = GENERATE(false, true);
  Stage stage(MovesGame());
  RawPeer cheat(stage);
  cheat.Enter();
  const auto ask = [&](uint32_t number, const char* ability, AbilityRequest::Kind kind = {}) {
    cheat.Send(AbilityRequest{number, stage.GetWorld().Game().FindAbility(ability).value(),
                              stage.GetWorld().Now(), kind});
    cheat.Run(100ms);
  };
  ask(1, "Wave");
  ask(repeats ? 1 : 2, "Light");
  ask(3, "Light", AbilityRequest::Kind::kCancel);
  CHECK(BodiesOf(stage).PlaybackOf(cheat.pawn).IsLive());
  stage.GetAbilities().Cancel(cheat.pawn, std::nullopt);
  CHECK_FALSE(BodiesOf(stage).PlaybackOf(cheat.pawn).IsLive());
}

TEST_CASE("Withholding moves does not stretch a defensive window") {
  Stage stage(MovesGame());
  const Wizard player(stage);
  stage.Run(1s);
  const auto tag = IndexOf(FindByName<TagId>(stage.GetWorld().Game().tags, "State.Evading").value());
  int frames = 0;
  stage.each_frame = [&] {
    frames += stage.GetAbilities().Components().Of(player.pawn).GetTags()[tag] ? 1 : 0;
  };
  REQUIRE(player.Execute("Evade") == "accepted");
  stage.Run(100ms);
  player.viewer.player.frozen = true;
  stage.Run(1s);
  CHECK(frames == Approx(30).margin(1));
}

TEST_CASE("A hit that OnHit refuses leaves its place among the MaxTargets to the next nearest") {
  // The slow allies use up the scripts' share of several frames.
  const auto [allies, work] = GENERATE(table<int, std::string>({{2, "0"}, {150, "0"}, {40, "300000"}}));
  Stage stage(MovesGame({{"player.lua", R"(function T:OnHit()
      if self:GetPosition().X > 1 then return end
      print("refused")
      for _ = 1, )" + work + R"( do end
      return false
    end)"}}));
  const Wizard attacker(stage);
  for (int ally = 0; ally < allies; ++ally) SpawnDummy(stage, At(0.5));
  const std::array foes{SpawnDummy(stage, At(1.5)), SpawnDummy(stage, At(1.1)), SpawnDummy(stage, At(1.3))};
  stage.Run(1s);
  REQUIRE(attacker.Execute("Light") == "accepted");
  stage.Run(1s);
  CHECK(std::array{DamageTo(stage, foes[0]), DamageTo(stage, foes[1]), DamageTo(stage, foes[2])} ==
        std::array<double, 3>{0, 10, 10});
  CHECK(std::ranges::count(stage.log, '\n') == allies);
}

TEST_CASE("A swing's damage takes a bonus too") {
  Stage stage(MovesGame({},
                        "[Effects.Courage]\nDuration = 9\nModifiers = [{ Attribute = 'Health', Add = 40 }]\n"
                        "[Effects.Faint]\nModifiers = [{ Attribute = 'Health', Override = 5 }]"));
  const Wizard attacker(stage);
  const ActorId dummy = SpawnDummy(stage, At(1));
  for (const char* effect : {"Faint", "Courage"}) ApplyEffect(stage, dummy, effect);
  stage.Run(1s);
  REQUIRE(attacker.Execute("Heavy") == "accepted");
  stage.Run(1s);
  CHECK(AttributeOf(stage, dummy, "Health") == 0);
}

}  // namespace throng
