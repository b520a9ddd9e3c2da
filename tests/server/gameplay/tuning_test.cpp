#include "server/config/game_files/game_loader.h"
#include "server/config/game_files/live_game.h"
#include "tests/support/moves.h"

namespace throng {
namespace {

constexpr const char* kTunedToml = R"(
  Abilities = ["Zap", "Haste", "Dash", "Swing", "Throw"]
  Attributes = ["Health", "Mana", "Speed"]
  Movement = { RunSpeed = "Speed", Acceleration = 40, JumpSpeed = 5 }
  [Types.Dummy]
  Attributes = ["Health"]
  Abilities = ["Speech"]
  Movement = {}
  [Types.Bolt]
  Projectile = { Speed = 10, Life = 4 }
  [Attributes]
  Health = { Max = 1000, Default = 1000 }
  Mana = { Max = 1000, Default = 900 }
  Speed = { Max = 30, Default = 4 }
  [Effects]
  Pace = { Modifiers = [{ Attribute = "Speed", Override = 4 }] }
  Flow = { Duration = "Infinite", Period = 60, Modifiers = [{ Attribute = "Mana", Add = 10 }] }
  Piled = { Duration = "Infinite", MaxStacks = 5, Modifiers = [{ Attribute = "Health", Add = -100 }] }
  Apart = { Duration = "Infinite", MaxStacks = 5, Stacking = "Independent", Modifiers = [{ Attribute = "Health", Add = -10 }] }
  Boots = { Duration = "Infinite", Modifiers = [{ Attribute = "Speed", Add = 1 }] }
  Haste = { Duration = 3, GrantedTags = ["Fast"], Modifiers = [{ Attribute = "Speed", Multiply = 2 }] }
  [Abilities]
  Zap = { Cooldown = 5, Cost.Mana = 10 }
  Haste = { Effects = ["Haste"] }
  Dash = { Montage = "Dash" }
  Swing = { Attack = "Swing" }
  Throw = { Projectile = "Bolt" }
  Speech = { Montage = "Speech" }
  [Attacks]
  Swing = { Kind = "Light", Montage = "Swing", Shape = { Reach = 3, Arc = 360 }, Damage.Health = 10 }
  [Montages]
  Dash = { Length = 2.5, TimeSensitive = true, Moves = [{ Forward = 6 }] }
  Swing = { Length = 1.8, Actions = [{ Kind = "Hit", Start = 1.5, End = 1.6 }] }
  Speech = { Length = 100, TimeSensitive = true }
)";

// A running game, and its designer's file.
class Studio {
 public:
  // Returns the keys that are tuned, or why none is.
  std::string Save(const std::vector<std::pair<std::string, std::string>>& edits) {
    FileTexts documents = texts_.documents;
    for (const auto& [from, to] : edits) {
      REQUIRE_THAT(documents["game.toml"], Mentions(from));
      documents["game.toml"] = ReplaceAll(documents["game.toml"], from, to);
    }
    const Result<LiveGame::Change> change = live_.Adopt(documents);
    if (!change) return ReplaceAll(change.GetError().message, folder_.Path() + "/", "");
    texts_.documents = documents;
    if (change->numbers) stage.GetServer().Tune(change->numbers);
    std::string keys;
    for (const std::string& key : change->keys) keys += (keys.empty() ? "" : " ") + key;
    return keys;
  }

  void Tune(const std::vector<std::pair<std::string, std::string>>& edits) {
    const Tunings& tunings = stage.GetWorld().Game().tunings;
    const Revision before = tunings.current;
    INFO(Save(edits));
    stage.RunUntil([&] { return tunings.current != before; }, 2s);
  }

  // How far the actor goes in that time.
  double MetresIn(Duration time, ActorId actor) {
    const Pose before = stage.GetWorld().PoseOf(actor);
    stage.Run(time);
    return MetresBetween(before, stage.GetWorld().PoseOf(actor));
  }

 private:
  GameContent Load() {
    for (const auto& [name, text] : SmallGame(kTunedToml)) folder_.Write(name, text);
    texts_ = *ReadGameFolder(folder_.Path());
    Result<GameContent> game = LoadGame(folder_.Path(), texts_);
    if (!game) FAIL(game.GetError().message);
    return *game;
  }

  ScratchFolder folder_;
  GameTexts texts_;
  GameContent content_ = Load();
  LiveGame live_{folder_.Path(), texts_, content_};

 public:
  Stage stage{{}, content_};
};

double CooldownOf(const Wizard& player, const std::string& ability) {
  return ToSeconds(player.client.GetCooldownLeft(player.Id(ability)));
}

}  // namespace

TEST_CASE("A tuned cooldown and cost hold on both sides, and one that is running keeps its time") {
  Studio studio;
  const Wizard player(studio.stage, FarLink());
  REQUIRE(player.Execute("Zap") == "accepted");
  studio.Tune({{"Cooldown = 5, Cost.Mana = 10", "Cooldown = 1, Cost.Mana = 100"}});
  studio.stage.Run(2s);
  CHECK(player.viewer.All<on::Tuned>().size() == 1);
  CHECK(player.Execute("Zap") == "cooldown");

  studio.stage.Run(3s);
  for (const double mana : {790, 690}) {
    REQUIRE(player.Execute("Zap") == "accepted");
    CHECK(CooldownOf(player, "Zap") == Approx(1).margin(0.05));
    CHECK(player.Attribute("Mana") == mana);
    studio.stage.Run(1100ms);
    CHECK(player.LastVerdict() == "accepted");
    CHECK(AttributeOf(studio.stage, player.pawn, "Mana") == mana);
  }
}

TEST_CASE("A player who runs and jumps through a change of movement is never corrected") {
  Studio studio;
  const Viewer& player = studio.stage.Join(GENERATE(GoodLink(), FarLink(), FarLink(0.05, 20ms)));
  const ActorId pawn = player.client.Pawn();
  ApplyEffect(studio.stage, pawn, "Boots");
  int frame = 0;
  studio.stage.each_frame = [&] {
    MoveInput input = Toward(++frame);
    input.jump = frame % 50 == 0;
    player.client.SetInput(input);
  };
  studio.stage.Run(2s);
  const uint64_t corrections = player.client.Corrections();
  studio.Tune({{"Acceleration = 40, JumpSpeed = 5", "Acceleration = 15, JumpSpeed = 8, Gravity = 30"}});
  studio.Tune({{"Max = 30, Default = 4", "Max = 30, Default = 7"}});
  studio.Tune({{"Add = 1", "Add = 2"}});
  studio.stage.Run(1s);
  studio.stage.each_frame = [&] { player.client.SetInput(Toward(0)); };
  studio.stage.Run(3s);

  CHECK(studio.MetresIn(2s, pawn) == Approx(18).margin(1));
  CHECK(player.client.Corrections() == corrections);
}

TEST_CASE("A speed that is set on every frame stays so through a tuning of its default") {
  Studio studio;
  const Viewer& player = studio.stage.Join(FarLink(0.1, 40ms));
  studio.stage.each_frame = [&] { ApplyEffect(studio.stage, player.client.Pawn(), "Pace"); };
  player.client.SetInput(Toward(0));
  studio.stage.Run(1s);
  studio.Tune({{"Max = 30, Default = 4", "Max = 30, Default = 9"}});
  studio.stage.Run(1s);
  CHECK(studio.MetresIn(2s, player.client.Pawn()) == Approx(8).margin(1));
}

TEST_CASE("A montage that is under way ends by its old numbers, and the next has the new") {
  Studio studio;
  const Wizard player(studio.stage, FarLink());
  const Viewer& watcher = studio.stage.Join();
  const Pose start = studio.stage.GetWorld().PoseOf(player.pawn);
  const uint64_t corrections = player.client.Corrections();
  REQUIRE(player.Execute("Dash") == "accepted");
  studio.Tune({{"Length = 2.5, TimeSensitive = true, Moves = [{ Forward = 6 }]",
                "Length = 0.5, TimeSensitive = true, Moves = [{ Forward = 1 }]"}});
  studio.stage.Run(1s);
  CHECK(StoryOf(watcher, player.pawn) == Lines{"start Dash"});
  studio.stage.Run(2s);
  CHECK(MetresBetween(start, studio.stage.GetWorld().PoseOf(player.pawn)) == Approx(6).margin(0.01));

  REQUIRE(player.Execute("Dash") == "accepted");
  CHECK(studio.MetresIn(1200ms, player.pawn) == Approx(1).margin(0.01));
  CHECK(std::ranges::count(StoryOf(watcher, player.pawn), "completed") == 2);
  CHECK(player.client.Corrections() == corrections);
}

TEST_CASE("An attack, an effect and a projectile that are under way keep their numbers") {
  Studio studio;
  Stage& stage = studio.stage;
  const Wizard player(stage);
  player.client.SetInput({.yaw = 0});
  const ActorId dummy =
      SpawnDummy(stage, {Shifted(stage.GetWorld().PoseOf(player.pawn).position, 0, FromMetres(2), 0)});
  stage.Run(1s);
  const auto cast_all = [&] {
    for (const char* ability : {"Throw", "Haste", "Swing"}) REQUIRE(player.Execute(ability) == "accepted");
  };
  cast_all();
  studio.Tune({{"Damage.Health = 10", "Damage.Health = 200"},
               {"Start = 1.5, End = 1.6", "Start = 0.1, End = 0.2"},
               {"Duration = 3", "Duration = 1"},
               {"Multiply = 2", "Multiply = 3"},
               {"Speed = 10, Life = 4", "Speed = 30, Life = 4"}});
  CHECK(studio.MetresIn(1500ms, player.viewer.Find("Bolt")) == Approx(15).margin(0.5));
  CHECK(AttributeOf(stage, dummy, "Health") == 990);
  CHECK(player.Attribute("Speed") == 8);
  CHECK(AttributeOf(stage, player.pawn, "Speed") == 8);

  stage.Run(3s);
  cast_all();
  CHECK(player.Attribute("Speed") == 12);
  stage.Run(500ms);
  CHECK(AttributeOf(stage, dummy, "Health") == 790);
  CHECK(studio.MetresIn(1s, player.viewer.Find("Bolt")) == Approx(30).margin(1));
  CHECK_FALSE(player.Has("Fast"));
}

TEST_CASE("An infinite effect takes a shorter period and fewer stacks") {
  Studio studio;
  const Wizard player(studio.stage);
  ApplyEffect(studio.stage, player.pawn, "Flow");
  for (int i = 0; i < 5; ++i) {
    for (const char* effect : {"Piled", "Apart"}) ApplyEffect(studio.stage, player.pawn, effect);
  }
  REQUIRE(AttributeOf(studio.stage, player.pawn, "Health") == 450);
  studio.Tune({{"Period = 60", "Period = 1"}, {"MaxStacks = 5", "MaxStacks = 2"}});
  studio.stage.Run(3500ms);
  CHECK(player.Attribute("Mana") == 930);
  CHECK(player.Attribute("Health") == 780);
}

TEST_CASE("A client that joins or resumes after a tuning has both the old numbers and the new") {
  Studio studio;
  Stage& stage = studio.stage;
  const bool resumes = GENERATE(false, true);
  std::optional<Wizard> player;
  if (resumes) {
    player.emplace(stage);
    player->viewer.link.up.loss = player->viewer.link.down.loss = 1;
    stage.Run(12s);
  }
  studio.Tune({{"Length = 100", "Length = 50"}});
  const ActorId orator = SpawnDummy(stage, At(2));
  ExecuteOnServer(stage, orator, "Speech");
  studio.Tune({{"Length = 50", "Length = 1"}, {"Cooldown = 5", "Cooldown = 2"}});
  stage.Run(2s);

  if (resumes) player->viewer.link.up.loss = player->viewer.link.down.loss = 0;
  if (!resumes) player.emplace(stage);
  stage.RunUntil([&] { return !player->client.IsReconnecting() && player->client.GetMontage(orator); });
  stage.Run(1s);
  CHECK(player->client.GetMontage(orator).value().position > 3);
  REQUIRE(player->Execute("Zap") == "accepted");
  CHECK(CooldownOf(*player, "Zap") == Approx(2).margin(0.05));
  stage.Run(50s);
  CHECK(StoryOf(player->viewer, orator).back() == "completed");
}

TEST_CASE("A game can be tuned without end, and only its oldest numbers are given up") {
  Studio studio;
  Stage& stage = studio.stage;
  const Wizard player(stage);
  std::vector<ActorId> orators;
  for (int length = 100; length < 120; ++length) {
    ExecuteOnServer(stage, orators.emplace_back(SpawnDummy(stage, At(length - 98))), "Speech");
    studio.Tune({{"Length = " + std::to_string(length), "Length = " + std::to_string(length + 1)}});
  }
  stage.Run(1s);
  CHECK(stage.GetWorld().Game().tunings.known.size() <= kMaxTunings);
  CHECK(StoryOf(player.viewer, orators[1]) == Lines{"start Speech", "stopped"});
  CHECK(StoryOf(player.viewer, orators[0]) == Lines{"start Speech"});
  CHECK(StoryOf(player.viewer, orators[10]) == Lines{"start Speech"});

  // A revision has eight bits.
  for (int cooldown = 5; cooldown < 290; ++cooldown)
    studio.Tune({{"Cooldown = " + std::to_string(cooldown), "Cooldown = " + std::to_string(cooldown + 1)}});
  stage.Run(1s);
  REQUIRE(player.Execute("Zap") == "accepted");
  CHECK(CooldownOf(player, "Zap") == Approx(290).margin(0.05));
  CHECK(stage.Difference(player.viewer).empty());
}

TEST_CASE("Saves that come faster than clients can be told end with the last") {
  Studio studio;
  const Wizard player(studio.stage);
  for (int cooldown = 5; cooldown < 9; ++cooldown) {
    studio.Save({{"Cooldown = " + std::to_string(cooldown), "Cooldown = " + std::to_string(cooldown + 1)}});
    studio.stage.Run(100ms);
  }
  studio.stage.Run(3s);
  REQUIRE(player.Execute("Zap") == "accepted");
  CHECK(CooldownOf(player, "Zap") == Approx(9).margin(0.05));
}

TEST_CASE("A save that changes the game's shape applies none of its numbers, and names the key") {
  const auto [from, to, complaint] = GENERATE(table<std::string, std::string, std::string>({
      {"[Types.Dummy]", "Properties.Hat = { Type = 'int' }\n[Types.Dummy]", "Types.Player.Properties is new"},
      {"[Abilities]", "[Abilities]\nNew = {}", "Abilities.New is new"},
      {"Max = 30", "Max = 40", "Attributes.Speed.Max has changed"},
      {"JumpSpeed = 5", "JumpSpeed = 5, Radius = 0.5", "Types.Player.Movement.Radius is new"},
      {"GrantedTags = [\"Fast\"], ", "", "Effects.Haste.GrantedTags is gone"},
      {"Duration = 3", "Duration = 'Infinite'",
       "Effects.Haste.Duration has changed in more than its numbers"},
      {"Multiply = 2", "Add = 2", "Effects.Haste.Modifiers"},
      {"Kind = \"Hit\",", "Kind = \"Hit\", Tags = ['New'],",
       "Montages.Swing.Actions changes the game's tags"},
      {"RunSpeed = \"Speed\"", "RunSpeed = 3", "Types.Player.Movement.RunSpeed"},
  }));
  Studio studio;
  const Wizard player(studio.stage);
  CHECK_THAT(studio.Save({{from, to}, {"Cooldown = 5", "Cooldown = 1"}}),
             Mentions(complaint) && Mentions("needs a restart"));
  studio.stage.Run(2s);
  REQUIRE(player.Execute("Zap") == "accepted");
  CHECK(CooldownOf(player, "Zap") == Approx(5).margin(0.05));
  CHECK(player.viewer.All<on::Tuned>().empty());
  CHECK(studio.Save({{"Cooldown = 5", "Cooldown = 1"}}) == "Abilities.Zap.Cooldown");
}

}  // namespace throng
