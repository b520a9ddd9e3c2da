// A character whose movement follows its attributes and tags, and the abilities that it holds.
#include <numbers>

#include "tests/support/moves.h"

namespace throng {
namespace {

constexpr const char* kCharacterToml = R"(
  Abilities = ["Sprint", "Crouch", "Haste", "Swing", "Aim", "Stare"]
  Attributes = ["Speed", "Grip", "Spring", "Weight", "Height", "Stamina"]
  Effects = ["Resting"]
  Movement = { RunSpeed = "Speed", Acceleration = "Grip", JumpSpeed = "Spring", Gravity = "Weight", Height = "Height", NoMoveTags = ["State.Rooted"], NoTurnTags = ["State.Frozen"] }

  [Attributes]
  Speed = { Max = 50, Default = 5 }
  Grip = { Max = 100, Default = 20 }
  Spring = { Max = 50, Default = 4.5 }
  Weight = { Max = 50, Default = 10 }
  Height = { Max = 2, Default = 1.8 }
  Stamina = { Max = 100, Default = 100, Level = "Owner" }

  [Effects]
  Resting = { Duration = "Infinite", Period = 0.5, Modifiers = [{ Attribute = "Stamina", Add = 3 }] }
  Sprinting = { Duration = "Infinite", GrantedTags = ["State.Sprinting"], Modifiers = [{ Attribute = "Speed", Multiply = 2 }] }
  Crouching = { Duration = "Infinite", GrantedTags = ["State.Crouching"], Modifiers = [{ Attribute = "Speed", Multiply = 0.5 }, { Attribute = "Height", Override = 1 }] }
  Hasted = { Duration = 0.7, MaxStacks = 2, Modifiers = [{ Attribute = "Speed", Add = 2 }] }
  Winded = { Duration = "Infinite", Modifiers = [{ Attribute = "Speed", Multiply = 0.7 }] }
  Slowed = { Duration = 3, Modifiers = [{ Attribute = "Speed", Multiply = 0.4 }] }
  Lamed = { Modifiers = [{ Attribute = "Speed", Add = -2 }] }
  Iced = { Duration = 9, Modifiers = [{ Attribute = "Grip", Override = 1 }] }
  Springy = { Duration = 9, Modifiers = [{ Attribute = "Spring", Multiply = 2 }] }
  Light = { Duration = 9, Modifiers = [{ Attribute = "Weight", Multiply = 0.5 }] }
  Rooted = { Duration = 3, GrantedTags = ["State.Rooted"] }
  Frozen = { Duration = 3, GrantedTags = ["State.Frozen"] }

  [Abilities]
  Sprint = { Held = true, Drain.Stamina = 30, WhileActive = ["Sprinting"], InterruptedBy = ["State.Rooted"] }
  Crouch = { Held = true, WhileActive = ["Crouching"] }
  Haste = { Effects = ["Hasted"] }
  Swing = { Attack = "Swing", WhileActive = ["Winded"] }
  Aim = { Targeting = "Direction" }
  Stare = { Montage = "Stare" }

  [Attacks]
  Swing = { Kind = "Light", Montage = "Swing", Shape = { Reach = 1.5, Arc = 60 }, Cost.Stamina = 5, Damage.Stamina = 1 }

  [Montages]
  Swing = { Length = 0.5, TimeSensitive = true, Control = 0.5, Moves = [{ Forward = 2 }], Actions = [{ Kind = "Hit", Start = 0.1, End = 0.2 }] }
  Stare = { Length = 2, Actions = [{ Kind = "Window", End = 1, Tags = ["State.Rooted", "State.Frozen"] }] }

  [Maps.Tunnel]
  Boxes = [{ Position = [8, 0, 1.2], Size = [6, 4, 1] }]
)";

GameFiles CharacterGame(const GameFiles& scripts = {}) { return SmallGame(kCharacterToml, scripts); }

void Release(Wizard& player, const std::string& ability) {
  REQUIRE(player.client.ReleaseAbility(player.Id(ability)));
}

double SpeedOf(Stage& stage, ActorId actor) {
  const Pose before = stage.GetWorld().PoseOf(actor);
  stage.Run(500ms);
  return 2 * MetresBetween(before, stage.GetWorld().PoseOf(actor));
}

double HeightOfJump(Stage& stage, Wizard& player) {
  int32_t highest = 0;
  player.client.SetInput({.jump = true});
  stage.each_frame = [&] { highest = std::max(highest, stage.GetWorld().PoseOf(player.pawn).position.z); };
  stage.Run(3s);
  stage.each_frame = nullptr;
  return ToMetres(highest);
}

}  // namespace

TEST_CASE("A minute of sprinting, crouching and attacking at 200 ms needs next to no corrections") {
  const uint64_t seed = GENERATE(1, 2, 3);
  const double loss = GENERATE(0.0, 0.05);
  GameFiles files = CharacterGame();
  const std::string stacking = std::array{"Refresh", "KeepTime", "Independent"}.at(seed - 1);
  files["game.toml"] =
      ReplaceAll(files["game.toml"], "MaxStacks = 2", "MaxStacks = 2, Stacking = '" + stacking + "'");
  Stage stage(WithGameKey(files, "Maps = ['Tunnel']\nBounds = { Min = [-2, -5, -1], Max = [14, 5, 9] }"),
              {.seed = seed});
  Wizard player(stage, FarLink(loss, 20ms));
  stage.Run(1s);
  const uint64_t before = player.client.Corrections();
  Random random(seed);
  std::map<std::string, int> accepted;
  for (int frame = 0; frame < 60 * kFramesPerSecond; ++frame) {
    if (random.Chance(0.03)) player.client.SetInput(Toward(random.Between(0, 360)));
    for (const std::string ability : {"Sprint", "Crouch", "Haste", "Swing"}) {
      if (random.Chance(0.012)) accepted[ability] += player.Execute(ability) == "accepted" ? 1 : 0;
      if (random.Chance(0.02)) Release(player, ability);
    }
    stage.Step();
  }
  for (const auto& [ability, count] : accepted) CHECK(count > 15);
  CHECK(player.client.Corrections() - before <= (loss > 0 ? 35 : 0));
}

TEST_CASE("A held ability lasts until its release, and others see it") {
  Stage stage(CharacterGame());
  Wizard player(stage, FarLink());
  const Wizard other(stage);
  player.client.SetInput(Toward(0));
  REQUIRE(player.Execute("Crouch") == "accepted");
  CHECK(player.Attribute("Speed") == 2.5);
  stage.Run(20s);
  CHECK(SpeedOf(stage, player.pawn) == Approx(2.5).margin(0.2));
  CHECK(other.Has("State.Crouching", player.pawn));
  CHECK(player.TakeDiary() == Lines{"Crouch owner"});

  Release(player, "Crouch");
  CHECK(player.Attribute("Speed") == 5);
  stage.Run(1s);
  CHECK(SpeedOf(stage, player.pawn) == Approx(5).margin(0.2));
  CHECK(!other.Has("State.Crouching", player.pawn));
  CHECK(player.TakeDiary() == Lines{"Crouch finished"});
  CHECK(player.client.Corrections() == 0);
}

TEST_CASE("A held ability drains its cost, and ends when it cannot pay") {
  Stage stage(CharacterGame());
  Wizard player(stage, FarLink());
  player.client.SetInput(Toward(0));
  REQUIRE(player.Execute("Sprint") == "accepted");
  stage.Run(2s);
  CHECK(player.Attribute("Stamina") == Approx(100 - 2 * 30 + 2 * 6).margin(6));
  CHECK(SpeedOf(stage, player.pawn) == Approx(10).margin(0.4));
  stage.Run(2500ms);
  CHECK(player.TakeDiary() == Lines{"Sprint owner", "Sprint finished"});
  CHECK(SpeedOf(stage, player.pawn) == Approx(5).margin(0.2));
  CHECK(player.Attribute("Stamina") == Approx(AttributeOf(stage, player.pawn, "Stamina")).margin(3));
  CHECK(player.client.Corrections() == 0);
}

TEST_CASE("An actor that no one steers can hold an ability too") {
  Stage stage(CharacterGame({{"game.lua", TakesOrders() + R"(
    function T:OnStart() self.runner = Throng.Spawn('Player') self.runner:SetMoveInput(Vector(1, 0, 0)) end
    function T:Go() self.runner:ExecuteAbility('Sprint') end)"}}));
  const ActorId runner = stage.GetWorld().Actors().at(0);
  Order(stage, "Go");
  CHECK(SpeedOf(stage, runner) == Approx(10).margin(0.4));
  stage.Run(4s);
  CHECK(SpeedOf(stage, runner) == Approx(5).margin(0.2));
}

TEST_CASE("A release that is made during an outage arrives after it") {
  Stage stage(CharacterGame());
  Wizard player(stage);
  REQUIRE(player.Execute("Crouch") == "accepted");
  stage.Run(1s);
  player.viewer.link.up.loss = player.viewer.link.down.loss = 1;
  stage.Run(2s);
  Release(player, "Crouch");
  stage.Run(12s);
  player.viewer.link.up.loss = player.viewer.link.down.loss = 0;
  stage.Run(4s);
  CHECK(AttributeOf(stage, player.pawn, "Speed") == 5);
  CHECK(player.Attribute("Speed") == 5);
  CHECK(player.client.GetPose(player.pawn) == stage.GetWorld().PoseOf(player.pawn));
}

TEST_CASE("A crouched pawn passes under a ceiling, and stands up only beyond it") {
  Stage stage(WithGameKey(CharacterGame(), "Maps = ['Tunnel']"));
  Wizard player(stage, FarLink());
  const auto x = [&] { return ToMetres(stage.GetWorld().PoseOf(player.pawn).position.x); };
  player.client.SetInput(Toward(0));
  stage.Run(2s);
  CHECK(x() == Approx(4.65).margin(0.01));
  REQUIRE(player.Execute("Crouch") == "accepted");
  stage.RunUntil([&] { return x() > 7; });
  player.client.SetInput({});
  Release(player, "Crouch");
  stage.Run(2s);
  CHECK(AttributeOf(stage, player.pawn, "Height") == 1);
  CHECK(player.Has("State.Crouching"));

  player.client.SetInput(Toward(0));
  stage.Run(3s);
  CHECK(x() > 12);
  CHECK(AttributeOf(stage, player.pawn, "Height") == 1.8);
  CHECK(!player.Has("State.Crouching"));
  CHECK(player.client.Corrections() == 0);
}

TEST_CASE("An effect from someone else costs a few corrections when it begins, and none when it runs out") {
  const auto [effect, speed] = GENERATE(table<std::string, double>({{"Slowed", 2}, {"Rooted", 0}}));
  Stage stage(CharacterGame());
  Wizard player(stage, FarLink(0, 20ms));
  player.client.SetInput(Toward(0));
  stage.Run(1s);
  ApplyEffect(stage, player.pawn, effect);
  stage.Run(1s);
  const uint64_t at_start = player.client.Corrections();
  CHECK(IsBetween(static_cast<int64_t>(at_start), 1, 5));
  CHECK(SpeedOf(stage, player.pawn) == Approx(speed).margin(0.2));
  stage.Run(3s);
  CHECK(SpeedOf(stage, player.pawn) == Approx(5).margin(0.4));
  CHECK(player.client.Corrections() == at_start);
}

TEST_CASE("Each of the five tunings follows its attribute") {
  Stage stage(CharacterGame());
  Wizard player(stage);
  CHECK(HeightOfJump(stage, player) == Approx(1).margin(0.06));
  ApplyEffect(stage, player.pawn, "Light");
  CHECK(HeightOfJump(stage, player) == Approx(2).margin(0.1));
  ApplyEffect(stage, player.pawn, "Springy");
  CHECK(HeightOfJump(stage, player) == Approx(8).margin(0.2));
  stage.Run(9s);

  ApplyEffect(stage, player.pawn, "Iced");
  ApplyEffect(stage, player.pawn, "Lamed");
  player.client.SetInput(Toward(0));
  stage.Run(1s);
  CHECK(SpeedOf(stage, player.pawn) == Approx(1.2).margin(0.2));
  stage.Run(3s);
  CHECK(SpeedOf(stage, player.pawn) == Approx(3).margin(0.1));
}

TEST_CASE("A tag forbids moving or turning, whatever montage plays") {
  const bool owner_moves = GENERATE(false, true);
  GameFiles files = CharacterGame();
  if (owner_moves)
    files["game.toml"] = ReplaceAll(files["game.toml"], "Movement = {", "Movement = { Mover = 'Owner',");
  Stage stage(files);
  Wizard player(stage);
  ApplyEffect(stage, player.pawn, "Rooted");
  stage.Run(500ms);
  MoveInput input = Toward(90);
  input.jump = true;
  player.client.SetInput(input);
  REQUIRE(player.Execute("Swing") == "accepted");
  stage.Run(1500ms);
  CHECK(stage.GetWorld().PoseOf(player.pawn) == Pose{{}, FromDegrees(90)});

  ApplyEffect(stage, player.pawn, "Frozen");
  stage.Run(500ms);
  player.client.SetInput(Toward(180));
  stage.Run(2s);
  CHECK(stage.GetWorld().PoseOf(player.pawn).yaw == FromDegrees(90));
  CHECK(stage.GetWorld().PoseOf(player.pawn).position.x < -FromMetres(3));
  stage.Run(1s);
  CHECK(stage.GetWorld().PoseOf(player.pawn).yaw == FromDegrees(180));
}

TEST_CASE("A montage's window can hold the tags that forbid moving and turning") {
  Stage stage(CharacterGame());
  Wizard player(stage, FarLink());
  REQUIRE(player.Execute("Stare") == "accepted");
  player.client.SetInput(Toward(90));
  stage.Run(1s);
  CHECK(stage.GetWorld().PoseOf(player.pawn) == Pose{});
  stage.Run(1s);
  CHECK(stage.GetWorld().PoseOf(player.pawn).position.y > FromMetres(2));
  CHECK(player.client.Corrections() == 0);
}

TEST_CASE("Others see a player's pitch, and a direction follows it") {
  Stage stage(CharacterGame());
  Wizard player(stage);
  const Viewer& other = stage.Join();
  const auto [asked, degrees] = GENERATE(table<double, double>({{30, 30}, {-45, -45}, {120, 90}}));
  player.client.SetInput({.pitch = FromDegrees(asked)});
  REQUIRE(player.Execute("Aim") == "accepted");
  stage.Run(1s);
  CHECK(std::remainder(ToDegrees(other.client.GetPose(player.pawn)->pitch), 360) ==
        Approx(degrees).margin(0.2));
  CHECK(ToMetres(other.All<on::AbilityExecuted>().at(0).target.directions.at(0).z) ==
        Approx(std::sin(degrees * std::numbers::pi / 180)).margin(0.01));
  CHECK(player.client.Corrections() == 0);
}

TEST_CASE("A wrong link from a movement to an attribute names its cause") {
  const auto [toml, complaint] = GENERATE(table<std::string, std::string>(
      {{"Movement.RunSpeed = 'Sped'\n[Attributes.Speed]", "Speed"},
       {"Movement.RunSpeed = 'Speed'\n[Attributes.Speed]", "list that among the type's Attributes"},
       {"Attributes = ['Tall']\nMovement.Height = 'Tall'\n[Attributes.Tall]",
        "give it a Default from 0.05 to 20"},
       {"Movement.NoMoveTags = ['State.Stuck']", "State.Stuck"},
       {"[Abilities.Run]\nDrain.Air = 1\n[Attributes.Air]", "needs Held = true"}}));
  CHECK_THAT(ErrorOf(LoadGameOf(SmallGame(toml))), Mentions(complaint));
}

}  // namespace throng
