#include "tests/support/arena.h"
#include "tests/support/moves.h"

namespace throng {
namespace {

// A minute of running, jumping, dodging and combos. Returns how many abilities the server accepted.
size_t PlayAMinute(Stage& stage, const Wizard& player, uint64_t seed) {
  Random random(seed);
  MoveInput input;
  for (int step = 0; step < 60 * kFramesPerSecond; ++step) {
    if (random.Chance(0.05)) input = Toward(random.Between(0, 360), random.Chance(0.8) ? 1 : 0);
    input.jump = random.Chance(0.01);
    player.client.SetInput(input);
    if (random.Chance(0.015)) player.Execute("Dodge");
    if (random.Chance(0.025)) player.Execute("LightAttack");
    if (random.Chance(0.004)) player.Execute("HeavyAttack");
    if (random.Chance(0.004)) player.Execute("ChargeAttack");
    if (step % 40 == 0) REQUIRE(player.client.ReleaseAbility(player.Id("ChargeAttack")));
    stage.Step();
  }
  return static_cast<size_t>(std::ranges::count(player.viewer.All<on::AbilityJudged>(), Verdict::kAccepted,
                                                &on::AbilityJudged::verdict));
}

// The longest way that the pawn is drawn to move in a frame.
double LongestStride(Stage& stage, const Wizard& player, Duration time) {
  double longest = 0;
  for (int64_t frames = FrameAt(time).value; frames > 0; --frames) {
    const Pose before = player.client.GetPose(player.pawn).value();
    stage.Step();
    longest = std::max(longest, MetresBetween(before, player.client.GetPose(player.pawn).value()));
  }
  return longest;
}

bool Agree(Stage& stage, const Wizard& player) {
  return player.client.GetPose(player.pawn) == stage.GetWorld().PoseOf(player.pawn);
}

}  // namespace

TEST_CASE("A minute of action at 200 ms needs few corrections with loss and none without") {
  const double loss = GENERATE(0.0, 0.05);
  const uint64_t seed = GENERATE(1, 2, 3);
  Arena arena(WithCaps(50, 500, seed));
  const Wizard player(arena, FarLink(loss, 20ms));
  const uint64_t at_start = player.client.Corrections();

  const size_t accepted = PlayAMinute(arena, player, seed);
  const uint64_t corrections = player.client.Corrections() - at_start;
  CAPTURE(loss, seed, accepted, corrections);
  CHECK(accepted > 40);
  CHECK(std::ranges::count(StartsOf(player.viewer, player.pawn), "Backslash") > 0);
  CHECK(corrections <= (loss > 0 ? 35 : 0));
}

TEST_CASE("A pawn moves on its owner's screen before the server has heard and climbs the same terrain") {
  Arena arena;
  const Wizard player(arena, FarLink(0, 20ms));
  arena.GetServer().GetSimulation().Teleport(player.pawn, At(-84, 36));
  arena.Run(1s);
  const uint64_t before = player.client.Corrections();

  player.client.SetInput(Toward(180));
  arena.Run(67ms);
  CHECK(player.client.GetPose(player.pawn)->position.x < FromMetres(-84));
  CHECK(arena.GetWorld().PoseOf(player.pawn).position.x == FromMetres(-84));
  arena.Run(3s);
  player.client.SetInput({});
  arena.Run(1s);
  CHECK(ToMetres(arena.GetWorld().PoseOf(player.pawn).position.z) > 4);
  CHECK(Agree(arena, player));
  CHECK(player.client.Corrections() == before);
}

TEST_CASE("An impulse moves both kinds of pawn and its owner sees no jump") {
  const bool owner_moves = GENERATE(false, true);
  Stage stage(owner_moves ? WithOwnerMoving(MovesGame()) : MovesGame());
  const Wizard player(stage, FarLink(0.05, 10ms));
  stage.Run(1s);

  BodiesOf(stage).Push(player.pawn, At(0, 10, 3).position);
  CHECK(LongestStride(stage, player, 3s) < 0.6);
  CHECK(ToMetres(stage.GetWorld().PoseOf(player.pawn).position.y) == Approx(2.4).margin(0.1));
  CHECK(Agree(stage, player));
  CHECK(player.client.Corrections() == 1);
  CHECK(stage.GetServer().GetSimulation().Refused().poses == 0);
}

TEST_CASE("A game that poses its own pawn is told where an impulse carries it") {
  Stage stage(WithOwnerMoving(MovesGame()));
  Wizard player(stage, FarLink());
  Pose mine;
  player.viewer.on_event = [&](const ClientEvent& event) {
    if (const auto* placed = std::get_if<on::PawnPlaced>(&event)) mine = placed->pose;
  };
  stage.each_frame = [&] { REQUIRE(player.client.SetPose(mine)); };
  stage.Run(1s);
  BodiesOf(stage).Push(player.pawn, At(0, 10, 3).position);
  stage.Run(2s);
  CHECK(ToMetres(mine.position.y) == Approx(2.4).margin(0.1));
  CHECK(stage.GetWorld().PoseOf(player.pawn) == mine);
}

TEST_CASE("An owner-moved pawn that goes too fast or out of bounds is put back") {
  GameFiles files = WithOwnerMoving(MovesGame());
  files["game.toml"] = ReplaceAll(files["game.toml"], "[Game]", "[Game]\nBounds.Max = [2, 100, 100]");
  Stage stage(files);
  const Wizard player(stage, FarLink());
  stage.Run(2s);

  REQUIRE(player.client.SetPose(GENERATE(At(-9), At(2.5))));
  stage.Run(1s);
  CHECK(stage.GetWorld().PoseOf(player.pawn) == Pose{});
  CHECK(Agree(stage, player));
  CHECK(stage.GetServer().GetSimulation().Refused().poses == 1);
}

TEST_CASE("A teleport snaps on its owner's screen") {
  Stage stage(MovesGame());
  const Wizard player(stage, FarLink());
  stage.GetServer().GetSimulation().Teleport(player.pawn, At(3));
  CHECK(LongestStride(stage, player, 1s) == 3);
}

TEST_CASE("Replaying twenty steps during a cooldown does not move its end") {
  Stage stage(MovesGame());
  const Wizard player(stage, Link::Symmetric(330ms));
  stage.Run(2s);
  REQUIRE(player.Execute("Slow") == "accepted");
  const auto end = [&] {
    return player.client.ServerTime() + player.client.GetCooldownLeft(player.Id("Slow"));
  };
  const Duration first = end();

  stage.each_frame = [&] { REQUIRE(end() == first); };
  for (int push = 0; push < 4; ++push) {
    BodiesOf(stage).Push(player.pawn, At(3).position);
    stage.Run(600ms);
  }
  CHECK(player.client.Corrections() == 4);
  CHECK(player.viewer.All<on::CooldownStarted>().size() == 1);
}

TEST_CASE("An unobstructed dash at 200 ms needs no correction") {
  Stage stage(GENERATE(false, true) ? WithOwnerMoving(MovesGame()) : MovesGame());
  const Wizard player(stage, FarLink(0, 20ms));
  for (int dash = 0; dash < 3; ++dash) {
    REQUIRE(player.Execute("Dash") == "accepted");
    stage.Run(1100ms);
  }
  stage.Run(500ms);
  CHECK(stage.GetWorld().PoseOf(player.pawn) == At(18));
  CHECK(Agree(stage, player));
  CHECK(player.client.Corrections() == 0);
}

TEST_CASE("A stun in mid-dash rewinds montage and position together and each action fires once") {
  Stage stage(MovesGame({{"player.lua", "function T:OnMontageEvent(name) print(name) end"}}));
  Wizard player(stage, FarLink());
  const Viewer& watcher = stage.Join();
  REQUIRE(player.Execute("Dash") == "accepted");
  stage.RunUntil([&] { return stage.GetWorld().PoseOf(player.pawn).position.x >= FromMetres(2); });
  ApplyEffect(stage, player.pawn, "Stun");

  stage.RunUntil([&] { return !player.client.GetMontage(player.pawn); });
  CHECK(player.client.Corrections() == 1);
  CHECK(ToMetres(player.client.GetPose(player.pawn)->position.x) > 2.5);
  stage.Run(2s);
  CHECK(stage.GetWorld().PoseOf(player.pawn) == At(2));
  CHECK(Agree(stage, player));
  CHECK(player.client.Corrections() == 1);
  for (const Viewer* viewer : {&std::as_const(player.viewer), &watcher})
    CHECK(StoryOf(*viewer, player.pawn) == Lines{"start Dash", "Off", "Mid", "stopped"});
  CHECK(stage.log == "player.lua:1: Off\nplayer.lua:1: Mid\n");
  CHECK(player.diary == Lines{"Dash owner", "Dash interrupted"});
}

TEST_CASE("A replay through a dash fires none of its actions again") {
  Stage stage(MovesGame());
  const Wizard player(stage, FarLink());
  REQUIRE(player.Execute("Dash") == "accepted");
  for (int push = 0; push < 10; ++push) {
    stage.Run(100ms);
    BodiesOf(stage).Push(player.pawn, At(0, 1).position);
  }
  stage.Run(1s);
  CHECK(player.client.Corrections() >= 8);
  CHECK(StoryOf(player.viewer, player.pawn) ==
        Lines{"start Dash", "Off", "Mid", "blend out", "Late", "completed"});
}

TEST_CASE("A rejected ability rolls back its montage and its root motion") {
  Stage stage(GENERATE(false, true) ? WithOwnerMoving(MovesGame()) : MovesGame());
  Wizard player(stage, FarLink());
  const Viewer& watcher = stage.Join();
  REQUIRE(player.Execute("Speech") == "accepted");
  stage.Run(500ms);
  stage.GetAbilities().HooksOf(player.Id("Dash")).can_execute = [](const Cast&) { return false; };

  REQUIRE(player.Execute("Dash") == "accepted");
  stage.Run(150ms);
  CHECK(ToMetres(player.client.GetPose(player.pawn)->position.x) > 0.5);
  stage.Run(3s);
  CHECK(player.client.GetPose(player.pawn) == Pose{});
  CHECK(Agree(stage, player));
  CHECK(StoryOf(player.viewer, player.pawn) == Lines{"start Speech", "stopped", "start Dash", "Off",
                                                     "stopped", "start Speech", "section Body", "blend out",
                                                     "completed"});
  CHECK(StartsOf(watcher, player.pawn) == Lines{"Speech"});
}

TEST_CASE("A client that sends inputs at double rate or banks a second of them gains nothing") {
  const bool banks = GENERATE(false, true);
  Stage stage;
  RawPeer cheat(stage);
  cheat.Enter();
  StateEncoder encoder;
  message::Input input;
  input.moves.fill({.x = MoveInput::kFullTilt});
  const auto send = [&](size_t moves) {
    input.move_count = moves;
    input.newest_move += static_cast<uint16_t>(moves);
    cheat.Send(Channel::kInput, encoder.Encode(input));
  };

  std::vector<double> reached;
  for (int frame = 0; frame < 6 * kFramesPerSecond; ++frame) {
    if (!banks || frame % 120 < 60) send(banks ? 1 : 2);
    for (int burst = 0; banks && frame % 120 == 119 && burst < 10; ++burst) send(kMaxMovesPerInput);
    cheat.Run(DurationOfFrames(1));
    reached.push_back(ToMetres(stage.GetWorld().PoseOf(cheat.pawn).position.x));
  }

  constexpr double kStride = 5.001 / kFramesPerSecond;
  for (size_t frame = 30; frame < reached.size(); ++frame) {
    REQUIRE(reached[frame] <= kStride * static_cast<double>(frame));
    REQUIRE(reached[frame] - reached[frame - 30] <= kStride * (30 + InputBuffer::kMaxHeldFrames));
  }
  CHECK(reached.back() > 15);
}

TEST_CASE("A client whose clock is off is steered so that its inputs stay just in time") {
  const double error = GENERATE(0.001, -0.001, 0.02);
  Stage stage(MovesGame());
  const Wizard player(stage, FarLink(0, 5ms));
  stage.each_frame = [&] { player.viewer.player.clock_error += FromSeconds(error / kFramesPerSecond); };
  player.client.SetInput(Toward(0));
  stage.Run(120s);

  const double lead =
      MetresBetween(player.client.GetPose(player.pawn).value(), stage.GetWorld().PoseOf(player.pawn)) / 5;
  CHECK(lead == Approx(0.14).margin(0.04));
  CHECK(player.client.Corrections() == 0);
  CHECK(ToSeconds(player.client.ServerTime() - stage.GetWorld().Clock()) ==
        Approx(0).margin(0.02 + 12 * std::abs(error)));
}

TEST_CASE("A client that freezes for three seconds gets back in step without reconnecting") {
  Stage stage(MovesGame());
  const Wizard player(stage, FarLink());
  const Wizard other(stage);
  other.client.SetInput(Toward(90));
  player.client.SetInput(Toward(0));
  stage.Run(1s);
  player.viewer.player.frozen = true;
  stage.Run(3s);
  player.viewer.player.frozen = false;
  stage.Run(1s);

  const uint64_t after_thaw = player.client.Corrections();
  CHECK(MetresBetween(player.client.GetPose(other.pawn).value(), stage.GetWorld().PoseOf(other.pawn)) < 1);
  REQUIRE(player.Execute("Dash") == "accepted");
  player.client.SetInput({});
  stage.Run(2s);
  CHECK(after_thaw <= 2);
  CHECK(player.client.Corrections() == after_thaw);
  CHECK(Agree(stage, player));
}

TEST_CASE("An owner-moved pawn slides down a cliff without being put back") {
  Stage stage(WithOwnerMoving(MovesGame(
      {{"game.lua", "function T:OnStart() Throng.LoadMap('Cliff') end"}},
      "[Maps.Cliff.Heightfield]\nOrigin = [10, -10, 0]\nCellSize = 20\nHeights = [[0, 24], [0, 24]]")));
  const Wizard player(stage);
  stage.GetServer().GetSimulation().Teleport(player.pawn, At(29, 0, 22.8));
  stage.Run(6s);
  CHECK(stage.GetWorld().PoseOf(player.pawn).position.z == 0);
  CHECK(stage.GetServer().GetSimulation().Refused().poses == 0);
}

TEST_CASE("A rollback does not bring back a montage that had ended") {
  Stage stage(MovesGame());
  const Wizard player(stage, FarLink());
  REQUIRE(player.Execute("Wave") == "accepted");
  stage.Run(2s);
  stage.GetAbilities().HooksOf(player.Id("Speech")).can_execute = [](const Cast&) { return false; };
  REQUIRE(player.Execute("Speech") == "accepted");
  stage.Run(1s);
  CHECK(StartsOf(player.viewer, player.pawn) == Lines{"Wave", "Speech"});
}

}  // namespace throng
