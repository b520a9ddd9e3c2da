// Which level a client sees each actor at, and what it has of it there.
#include "tests/support/catch.h"
#include "tests/support/stage.h"

namespace throng {

TEST_CASE("The nearest actors are foreground and the next midground and nothing is culled") {
  Stage stage(WithCaps(3, 5));
  std::vector<ActorId> by_distance;
  for (int i = 1; i <= 20; ++i) by_distance.push_back(stage.Spawn(At(i % 2 == 0 ? i * i : -i * i, 0, i)));
  const ActorId remote = stage.Spawn(At(99'000, -99'000));
  const Viewer& viewer = stage.Join();

  for (size_t rank = 0; rank < by_distance.size(); ++rank) {
    const char* beyond_foreground = rank < 8 ? "midground" : "background";
    CHECK(viewer.LevelOf(by_distance[rank]) == (rank < 3 ? "foreground" : beyond_foreground));
  }
  CHECK(viewer.LevelOf(remote) == "background");
  CHECK(viewer.LevelOf(viewer.client.Pawn()) == "foreground");
}

TEST_CASE("A client's own actors are foreground wherever they are and take no place") {
  Stage stage(WithCaps(GENERATE(0, 2), 0));
  const std::vector<ActorId>& crowd = stage.AddCrowd(20);
  const Viewer& viewer = stage.Join();
  const size_t before = viewer.client.ActorCounts().foreground;
  const ActorId pet =
      *stage.GetWorld().Spawn(TestGame().pawn_type, At(5000), stage.GetWorld().OwnerOf(viewer.client.Pawn()));
  stage.Run(200ms);

  CHECK(viewer.LevelOf(pet) == "foreground");
  CHECK(viewer.client.Find(pet)->owned);
  CHECK_FALSE(viewer.client.Find(crowd[0])->owned);
  CHECK(viewer.client.ActorCounts().foreground == before + 1);
}

TEST_CASE("A level has its own properties and those below it and its own precision") {
  Stage stage(WithCaps(1, 1));
  const PerLevel<ActorId> actors{stage.Spawn(At(100.1234)), stage.Spawn(At(20.1234)),
                                 stage.Spawn(At(5.1234))};
  for (const Level level : kLevels) {
    stage.Write(actors[level], "Name", "Ada");
    stage.Write(actors[level], "Health", 12.4);
    stage.Write(actors[level], "Glowing", true);
  }
  const Viewer& viewer = stage.Join();

  CHECK(viewer.client.Find(actors.foreground)->pose == At(5.12));
  CHECK(viewer.client.Find(actors.midground)->pose == At(20.10));
  CHECK(viewer.client.Find(actors.background)->pose == At(100));
  for (const Level level : kLevels) {
    CHECK(viewer.Read(actors[level], "Glowing") == Value{true});
    CHECK((viewer.Read(actors[level], "Health") == Value{12.5}) == (level >= Level::kMidground));
    CHECK((viewer.Read(actors[level], "Name") == Value{"Ada"}) == (level == Level::kForeground));
  }
}

TEST_CASE("Levels follow the pawn as it runs") {
  Stage stage(WithCaps(1, 0));
  const ActorId behind = stage.Spawn(At(-2));
  const ActorId ahead = stage.Spawn(At(12));
  const Viewer& viewer = stage.Join();
  REQUIRE(viewer.LevelOf(behind) == "foreground");

  viewer.client.SetInput({.x = MoveInput::kFullTilt});
  stage.Run(2s);
  CHECK(viewer.LevelOf(behind) == "background");
  CHECK(viewer.LevelOf(ahead) == "foreground");
}

TEST_CASE("A teleport or a change of caps is ranked at the next tick") {
  Stage stage(WithCaps(1, 0));
  stage.Spawn(At(2));
  const ActorId far = stage.Spawn(At(500));
  const Viewer& viewer = stage.Join(Link{});
  stage.Run(DurationOfFrames(GENERATE(range(10, 20))));

  stage.GetWorld().SetPose(viewer.client.Pawn(), At(499));
  stage.Run(DurationOfFrames(kFramesPerTick));
  CHECK(viewer.LevelOf(far) == "foreground");

  stage.GetServer().SetViewSettings({0, 1, 2000});
  stage.Run(DurationOfFrames(kFramesPerTick));
  CHECK(viewer.LevelOf(far) == "midground");
}

TEST_CASE("Two actors that jitter around the last foreground place seldom change level and caps hold") {
  Stage stage(WithCaps(3, 4));
  for (const double x : {1, 2, 20, 21, 22, 23, 24}) stage.Spawn(At(x));
  const std::array rivals{stage.Spawn(At(10)), stage.Spawn(At(-10))};
  Viewer& viewer = stage.Join(BadLink());
  Random random(1);
  stage.each_frame = [&] {
    stage.GetWorld().SetPose(rivals[0], At(10 + random.Between(-0.2, 0.2)));
    stage.GetWorld().SetPose(rivals[1], At(-10 + random.Between(-0.2, 0.2)));
  };
  viewer.log.clear();

  for (int frame = 0; frame < 60 * kFramesPerSecond; ++frame) {
    stage.Step();
    REQUIRE(viewer.client.ActorCounts() ==
            PerLevel<size_t>{.background = 2, .midground = 4, .foreground = 3 + 1});
  }
  CHECK(viewer.All<on::LevelChanged>().size() <= 2);
}

TEST_CASE("A promoted actor has its foreground values before its level is reported and no old execution") {
  Stage stage(WithCaps(1, 1, GENERATE(range(1, 9))));
  stage.Spawn(At(5));
  stage.Spawn(At(10));
  Viewer& viewer = stage.Join(Link::Symmetric(100ms, 0.3, 20ms));
  const Viewer& other = stage.Join();
  const ActorId actor = other.client.Pawn();
  stage.GetWorld().SetPose(actor, At(100));
  stage.RunUntil([&] { return viewer.LevelOf(actor) == "background"; });
  REQUIRE(other.client.Write(actor, PropertyNamed("Name"), "changed"));
  REQUIRE(other.client.RequestAbility(AbilityNamed("Wave")));
  stage.Write(actor, "Score", int64_t{42});
  stage.Write(actor, "Hat", int64_t{3});
  stage.Run(1s);

  int promotions = 0;
  viewer.on_event = [&](const ClientEvent& event) {
    const auto* change = std::get_if<on::LevelChanged>(&event);
    if (change == nullptr || change->actor != actor || change->to != Level::kForeground) return;
    ++promotions;
    CHECK(viewer.Read(actor, "Name") == Value{"changed"});
    CHECK(viewer.Read(actor, "Score") == Value{int64_t{42}});
    CHECK(viewer.Read(actor, "Hat") == Value{int64_t{3}});
  };
  viewer.link.down.drop = AllOn(Channel::kEvents);
  stage.GetWorld().SetPose(actor, At(1));
  stage.Run(500ms);
  CHECK(promotions == 0);
  viewer.link.down.drop = nullptr;
  stage.Run(3s);

  CHECK(promotions == 1);
  CHECK(other.All<on::AbilityJudged>().at(0).verdict == Verdict::kAccepted);
  CHECK(viewer.All<on::AbilityExecuted>().empty());
}

TEST_CASE("A string that went back to its default while out of sight is the default on return") {
  Stage stage(WithCaps(1, 0));
  stage.Spawn(At(5));
  const ActorId actor = stage.Spawn(At(1));
  stage.Write(actor, "Name", "old");
  const Viewer& viewer = stage.Join();

  stage.GetWorld().SetPose(actor, At(100));
  stage.Run(500ms);
  stage.Write(actor, "Name", "");
  stage.Run(500ms);
  stage.GetWorld().SetPose(actor, At(1));
  stage.Run(500ms);
  CHECK(viewer.Read(actor, "Name") == Value{""});
}

TEST_CASE("A spawn and a destroy reach a client on their own frame whatever the level") {
  Stage stage(WithCaps(1, 1));
  stage.Spawn(At(2));
  stage.Spawn(At(3));
  Viewer& viewer = stage.Join(Link{});
  const double x = GENERATE(1, 5000);

  const ActorId actor = stage.Spawn(At(x));
  stage.Write(actor, "Emote", int64_t{4});
  stage.Step();
  CHECK(viewer.LevelOf(actor) == (x == 1 ? "foreground" : "background"));
  CHECK(viewer.Read(actor, "Emote") == Value{int64_t{4}});

  stage.GetWorld().Destroy(actor);
  stage.Step();
  CHECK(viewer.LevelOf(actor) == "absent");

  viewer.log.clear();
  stage.GetWorld().Destroy(stage.Spawn(At(x)));
  stage.Step();
  REQUIRE(viewer.log.size() >= 2);
  CHECK(std::holds_alternative<on::Spawned>(viewer.log[0]));
  CHECK(std::holds_alternative<on::Destroyed>(viewer.log[1]));
  stage.Run(500ms);
  CHECK(stage.Difference(viewer) == "");
}

TEST_CASE("Levels too large for one datagram arrive in parts") {
  HarnessOptions options = WithCaps(1000, 2000);
  options.server.views.max_kbit_per_second = 20'000;
  Stage stage(options);
  stage.AddCrowd(3500);
  const Viewer& viewer = stage.Join(Link::Symmetric(100ms, 0.03, 10ms, 0.05));
  stage.Run(1s);
  stage.FreezeCrowd();
  stage.Run(1s);

  CHECK(viewer.client.ActorCounts() ==
        PerLevel<size_t>{.background = 500, .midground = 2000, .foreground = 1001});
  CHECK(stage.Difference(viewer) == "");
}

}  // namespace throng
