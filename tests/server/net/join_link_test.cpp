// Joins that are large, far, slow or many.
#include "tests/support/levels.h"
#include "tests/support/links.h"

namespace throng {
namespace {

// Its definition takes about four bytes for each point of a square heightfield.
GameFiles GameWithHills(int side) {
  return SmallGame("Movement = {}\n[Maps.Hills.Heightfield]\nOrigin = [0, 0, 0]\nCellSize = 1\nHeights = " +
                   RandomHeights(side));
}

}  // namespace

TEST_CASE("A join takes as long as its link needs and keeps within the client's budget") {
  const auto [link, limit] =
      GENERATE(std::pair(Link::Symmetric(300ms), 7s), std::pair(Link::Symmetric(300ms, 0.25, 30ms), 30s),
               std::pair(Link::Symmetric(1500ms), 20s), std::pair(Narrow(256, 200ms), 45s),
               std::pair(Narrow(256, 2000ms), 45s));
  CAPTURE(limit.count());
  Stage stage(GameWithHills(500), OverEnet());
  const Viewer& viewer = stage.Connect(link);
  for (Duration time{}; time < limit && !IsReady(viewer); time += 2s) CHECK(KbitSentOver(stage, 2s) < 2100);
  CHECK(viewer.DisconnectedFor() == "");
  REQUIRE(IsReady(viewer));
  CHECK(viewer.client.Game() == stage.GetWorld().Game());
  CHECK(stage.GetHarness().ServerTraffic().sent < 2'500'000);
}

TEST_CASE("A client reports how far its join has come") {
  Stage stage(GameWithHills(300), OverEnet());
  stage.AddCrowd(5000);
  const Viewer& viewer = stage.Connect(Link::Symmetric(100ms, 0.05));
  CHECK(viewer.client.GetJoinProgress().definition_bytes == 0);

  std::set<double> definition_shares;
  std::set<double> world_shares;
  stage.RunUntil([&] {
    const JoinProgress progress = viewer.client.GetJoinProgress();
    definition_shares.insert(progress.definition);
    world_shares.insert(progress.world);
    REQUIRE((progress.definition == *definition_shares.rbegin() && progress.world == *world_shares.rbegin()));
    REQUIRE((progress.definition == 1) == !viewer.All<on::Welcomed>().empty());
    REQUIRE((progress.world == 1) == IsReady(viewer));
    return IsReady(viewer);
  });
  CHECK(viewer.client.GetJoinProgress().definition_bytes ==
        EncodeServerMessage(message::WelcomeTo(viewer.client.Game())).size());
  CHECK(definition_shares.size() > 10);
  CHECK(world_shares.size() > 3);
}

TEST_CASE("A world whose first view takes a narrow link over half a minute is still joined") {
  Stage stage(
      SmallGame(
          "[Types.Mural]\nGroup = 'AlwaysForeground'\n"
          "Properties.Text = { Type = 'array', MaxLength = 20, Of = { Type = 'string', MaxBytes = 1000 } }"),
      OverEnet());
  for (int i = 0; i < 30; ++i)
    stage.Write(stage.Spawn(At(i), "Mural"), "Text", List(20, std::string(1000, 'x')));
  stage.each_frame = [&, frame = 0]() mutable {
    if (++frame % 30 == 0) stage.GetWorld().Destroy(stage.Spawn(At(900)));
  };
  const Viewer& viewer = stage.Connect(Narrow(128, 200ms));
  stage.Run(30s);
  CHECK(viewer.client.State() == ClientState::kJoining);
  stage.RunUntil([&] { return IsReady(viewer); }, 60s);
  stage.each_frame = nullptr;
  stage.Run(10s);
  CHECK(stage.Difference(viewer) == "");
}

TEST_CASE("A busy shard gives a thousand joins only a share of each frame and loses none of them",
          "[whole]") {
  Stage stage(GameWithHills(100), OverEnet());
  stage.AddCrowd(200);
  const Viewer& player = stage.Join();
  stage.each_frame = [&] { stage.GetHarness().Shards()[0]->NoteLoad(DurationOfFrames(1) * 7 / 10); };
  std::vector<const Viewer*> joiners(1000);
  for (const Viewer*& joiner : joiners)
    joiner = &stage.Connect(GoodLink(), {.decode = false, .enter_world = false});

  const auto count = [&](ClientState state) {
    return std::ranges::count(joiners, state, [](auto* joiner) { return joiner->client.State(); });
  };
  const double updates = player.client.UpdatesReceived().midground;
  int frames = 0;
  for (; count(ClientState::kConnecting) > 0; ++frames) {
    const uint64_t sent = stage.GetHarness().ServerTraffic().sent;
    const int seats = stage.GetServer().ClientCount();
    stage.Step();
    REQUIRE(stage.GetHarness().ServerTraffic().sent - sent < 2 * JoinQueue::kLeastBytesPerFrame);
    REQUIRE(stage.GetServer().ClientCount() - seats < 20);
  }
  CHECK(count(ClientState::kLoading) == 1000);
  CHECK(player.client.UpdatesReceived().midground - updates >= std::floor(frames / 2.0) - 1);

  for (const Viewer* joiner : joiners) joiner->client.EnterWorld();
  while (count(ClientState::kJoining) > 0) {
    const size_t actors = stage.GetWorld().ActorCount();
    stage.Step();
    REQUIRE(stage.GetWorld().ActorCount() - actors < 40);
  }
  CHECK(count(ClientState::kReady) == 1000);
}

TEST_CASE("Every client of a hundred gets in at 300 ms and 25% loss", "[long]") {
  Stage stage(EchoGame(), OverEnet(GENERATE(range(1, 21))));
  std::vector<const Viewer*> viewers(100);
  for (const Viewer*& viewer : viewers)
    viewer = &stage.Connect(Link::Symmetric(300ms, 0.25), {.decode = false});
  stage.Run(20s);
  CHECK(std::ranges::count_if(viewers, [](auto* viewer) { return IsReady(*viewer); }) == 100);
}

TEST_CASE("A join that stops making progress ends on both sides") {
  Stage stage(GameWithHills(500), OverEnet());
  const Viewer& viewer = stage.Connect();
  stage.Run(1s);
  REQUIRE(stage.GetServer().ClientCount() == 1);
  (GENERATE(true, false) ? viewer.link.up : viewer.link.down).loss = 1;
  stage.Run(kSilenceLimit + 1s);
  CHECK(viewer.DisconnectedFor() == "timeout");
  CHECK(stage.GetServer().ClientCount() == 0);
}

}  // namespace throng
