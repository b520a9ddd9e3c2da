// When a connection ends, and when it must not.
#include "tests/support/links.h"

namespace throng {
namespace {

// ENet sets the top bit of a datagram that has a reliable command.
bool HasReliableCommand(Bytes datagram) { return (datagram[0] & 0x80) != 0; }

void Say(const Viewer& viewer) { REQUIRE(viewer.Call(viewer.client.Pawn(), "Say")); }

}  // namespace

TEST_CASE("A player whose traffic flows stays though every reliable command is lost for 15 s") {
  Stage stage(EchoGame(), OverEnet());
  const Viewer& viewer = stage.Join(Link::Symmetric(100ms));
  Faults& unlucky = GENERATE(true, false) ? viewer.link.up : viewer.link.down;
  unlucky.drop_datagram = HasReliableCommand;
  Say(viewer);
  stage.Run(15s);
  CHECK(viewer.Calls().empty());

  unlucky.drop_datagram = nullptr;
  stage.Run(1500ms);
  CHECK(viewer.Calls() == Lines{"Said()"});
  stage.Run(15s);
  CHECK(viewer.DisconnectedFor() == "");
}

TEST_CASE("Sixteen clients at 300 ms and 15% loss all stay for ten minutes", "[long]") {
  Stage stage(EchoGame(), OverEnet());
  std::vector<const Viewer*> viewers(16);
  for (const Viewer*& viewer : viewers) viewer = &stage.Connect(Link::Symmetric(300ms, 0.15, 20ms));
  stage.RunUntil([&] { return std::ranges::all_of(viewers, [](auto* viewer) { return IsReady(*viewer); }); });

  constexpr size_t kSeconds = 600;
  for (size_t second = 0; second < kSeconds; ++second) {
    for (const Viewer* viewer : viewers) {
      REQUIRE(viewer->DisconnectedFor() == "");
      viewer->client.SetInput({.x = static_cast<int16_t>(second % 2 == 0 ? 30'000 : -30'000)});
      Say(*viewer);
    }
    stage.Run(1s);
  }
  stage.Run(5s);
  for (const Viewer* viewer : viewers) CHECK(viewer->Calls().size() == kSeconds);
}

TEST_CASE("Each side ends a connection when it has had no authentic message for the stated time") {
  Stage stage(WithGameKey(EchoGame(), "ReconnectSeconds = 0"), OverEnet());
  const Viewer& viewer = stage.Join(Link::Symmetric(GENERATE(20ms, 300ms)));
  viewer.client.SetInput({.x = 30'000});
  stage.Run(GENERATE(1000ms, 1350ms));

  // ENet's own pings and acknowledgements are shorter than any sealed message.
  const size_t longest = GENERATE(0, 20);
  viewer.link.up.drop_datagram =
      viewer.link.down.drop_datagram = [=](Bytes datagram) { return datagram.size() > longest; };
  stage.Run(kSilenceLimit - 100ms);
  CHECK(viewer.DisconnectedFor() == "");
  CHECK(stage.GetServer().ClientCount() == 1);
  stage.Run(400ms);
  CHECK(viewer.DisconnectedFor() == "timeout");
  CHECK(stage.GetServer().ClientCount() == 0);
}

TEST_CASE("A step of the wall clock neither ends a connection nor holds up what was lost") {
  Stage stage(EchoGame(), OverEnet());
  const Viewer& viewer = stage.Join(Link::Symmetric(100ms));
  stage.Run(3s);
  Say(viewer);
  stage.Run(80ms);
  viewer.link.up.loss = 1;
  Say(viewer);
  stage.Step();
  viewer.link.up.loss = 0;

  const int seconds = GENERATE(2, 30, 60, 3600, 2 * 86'400) * GENERATE(1, -1);
  EnetNetwork::Current().StepWallClock(std::chrono::seconds(seconds));
  stage.Run(1s);
  CHECK(viewer.Calls().size() == 2);

  viewer.link.up.loss = 1;
  Say(viewer);
  stage.Step();
  viewer.link.up.loss = 0;
  stage.Run(1500ms);
  CHECK(viewer.Calls().size() == 3);
  stage.Run(kSilenceLimit);
  CHECK(viewer.DisconnectedFor() == "");
}

TEST_CASE("A client that loads its scene need not update and notices a server that has gone") {
  Stage stage(EchoGame(), OverEnet());
  const Viewer& loader = stage.Connect(GoodLink(), {.enter_world = false});
  stage.RunUntil([&] { return loader.client.State() == ClientState::kLoading; });
  loader.player.frozen = GENERATE(true, false);
  stage.Run(kLoadingLimit - 10s);
  loader.player.frozen = false;
  stage.Run(1s);

  SECTION("it enters") {
    loader.client.EnterWorld();
    loader.link.up.loss = 1;
    stage.Step();
    loader.link.up.loss = 0;
    stage.RunUntil([&] { return IsReady(loader); }, 2s);
  }
  SECTION("the server is gone") {
    stage.GetHarness().StallServer(true);
    stage.Run(kSilenceLimit + 200ms);
    CHECK(loader.DisconnectedFor() == "timeout");
  }
}

TEST_CASE("An outage of six seconds at any moment of a handshake only delays the join") {
  Stage stage(EchoGame(), OverEnet());
  const Viewer& viewer = stage.Connect(Link::Symmetric(100ms));
  stage.Run(DurationOfFrames(GENERATE(range(3, 20))));
  viewer.link.up.loss = 1;
  stage.Run(6s);
  viewer.link.up.loss = 0;
  stage.RunUntil([&] { return IsReady(viewer); }, 3s);
}

TEST_CASE("A client that is kicked during an outage learns why afterwards") {
  Stage stage(EchoGame(), OverEnet());
  const Viewer& viewer = stage.Join();
  viewer.link.down.loss = 1;
  Seats& seats = stage.GetServer().GetSeats();
  REQUIRE(seats.End(seats.Report().at(0).player, {DisconnectReason::kKicked}));
  stage.Run(6s);
  viewer.link.down.loss = 0;
  stage.Run(1s);
  CHECK(viewer.DisconnectedFor() == "kicked");
}

}  // namespace throng
