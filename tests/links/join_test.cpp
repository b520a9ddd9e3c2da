// Joins that are large, far, slow or many.
#include "tests/links/links.h"

namespace throng {
namespace {

// Its definition takes four bytes for each point of a square heightfield.
GameFiles GameWithHills(int side) {
  std::string row = "[";
  for (int x = 0; x < side; ++x) row += std::to_string(x % 7) + ",";
  std::string toml = "Movement = {}\n[Maps.Hills.Heightfield]\nOrigin = [0, 0, 0]\nCellSize = 1\nHeights = [\n";
  for (int y = 0; y < side; ++y) toml += row + "],\n";
  return SmallGame(toml + "]");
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
  for (Duration time{}; time < limit && !IsReady(viewer); time += 1s) CHECK(KbitSentOver(stage, 1s) < 2200);
  CHECK(viewer.DisconnectedFor() == "");
  REQUIRE(IsReady(viewer));
  CHECK(viewer.client.Game() == stage.GetWorld().Game());
  CHECK(stage.GetRig().ServerTraffic().sent < 2'500'000);
}

TEST_CASE("Every client of a hundred gets in at 300 ms and 25% loss") {
  Stage stage(EchoGame(), OverEnet());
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
