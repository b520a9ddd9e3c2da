#include "server/replication/sending/stream_sender.h"
#include "tests/support/catch.h"
#include "tests/support/stage.h"

namespace throng {

TEST_CASE("A full server says so and admits the next client once a seat is free") {
  HarnessOptions options{.shards = 2};
  options.server.max_clients = 2;
  Stage stage(options);
  const Viewer& first = stage.Join();
  stage.Join();
  const Viewer& third = stage.Connect();
  stage.Run(500ms);
  CHECK(third.DisconnectedFor() == "server_full");

  first.client.Leave();
  stage.Run(200ms);
  CHECK(stage.Difference(stage.Join()) == "");
}

TEST_CASE("A world with no free slot turns a client away") {
  Stage stage;
  while (stage.GetWorld().Spawn({}, {})) {
  }
  REQUIRE(stage.GetWorld().ActorCount() == kMaxActors);
  const Viewer& late = stage.Connect(Link{});
  stage.Run(200ms);
  CHECK(late.DisconnectedFor() == "server_full");
  CHECK(stage.GetServer().ClientCount() == 0);
}

TEST_CASE("A client of another protocol version is told so and gets nothing else") {
  Stage stage;
  RawPeer peer(stage, false);
  peer.SendUnsealed(Channel::kEvents, MakeGreeting(KeyPair::Of({}), kProtocolVersion + 1));
  peer.Run(200ms);
  CHECK(peer.disconnected_for == "version");
  CHECK(peer.messages_received == 0);
}

TEST_CASE("A connection that never says hello expires") {
  Stage stage;
  RawPeer peer(stage, GENERATE(true, false));
  peer.Run(kSilenceLimit - 500ms);
  CHECK(peer.disconnected_for == "");
  peer.Run(1s);
  CHECK(peer.disconnected_for == "timeout");
}

TEST_CASE("An admitted client may load its scene for 20 s in silence and gets no world data until it asks") {
  Stage stage;
  stage.AddCrowd(500);
  Viewer& loader = stage.Connect(GoodLink(), {.enter_world = false});
  stage.RunUntil([&] { return !loader.All<on::Welcomed>().empty(); });
  CHECK(loader.client.Game() == TestGame());
  loader.player.frozen = GENERATE(true, false);
  stage.Run(20s);
  CHECK(stage.GetHarness().Shards()[0]->BytesSent() == ChannelBytes{});
  CHECK(stage.GetWorld().ActorCount() == 500);

  loader.player.frozen = false;
  loader.client.EnterWorld();
  stage.RunUntil([&] { return loader.client.State() == ClientState::kReady; });
  loader.player.frozen = true;
  stage.Run(kSilenceLimit + 1s);
  CHECK(stage.GetServer().GetSeats().Suspended() == 1);
}

TEST_CASE("Nonsense ends one connection with a reason and costs the others nothing") {
  Stage stage;
  const Viewer& honest = stage.Join();
  RawPeer peer(stage);
  const std::vector<uint8_t> noise(40, 0xab);
  SECTION("noise on the stream") { peer.Send(Channel::kEvents, noise); }
  SECTION("an empty message") { peer.Send(Channel::kEvents, {}); }
  SECTION("noise as input") { peer.Send(Channel::kInput, noise); }
  SECTION("a channel that only the server uses") { peer.Send(Channel::kForeground, noise); }
  SECTION("entering before hello") { peer.Send(message::EnterWorld{}); }
  SECTION("a request before entering") { peer.Send(AbilityRequest{}); }
  SECTION("entering twice") {
    peer.Enter();
    peer.Send(message::EnterWorld{});
  }
  peer.Run(300ms);

  CHECK(peer.disconnected_for == "bad_message");
  CHECK(stage.GetWorld().ActorCount() == 1);
  CHECK(stage.Difference(honest) == "");
}

TEST_CASE("A burst of messages up to the limit is served and one beyond it is flooding") {
  Stage stage;
  RawPeer peer(stage);
  peer.Enter();
  const int excess = GENERATE(0, 1);
  for (int i = 0; i < kClientMessageBurst + excess; ++i) peer.Write(peer.pawn, PropertyNamed("Hat"), "\x01");
  peer.Run(200ms);
  CHECK(peer.disconnected_for == (excess == 0 ? "" : "flooding"));
}

TEST_CASE("A client that never takes its stream is dropped as too slow") {
  Stage stage;
  RawPeer peer(stage);
  peer.sends_receipts = false;
  peer.Enter();
  peer.Run(DurationOfFrames(StreamSender::kMaxLagFrames) - 1s);
  CHECK(peer.disconnected_for == "");
  peer.Run(2s);
  CHECK(peer.disconnected_for == "too_slow");
}

TEST_CASE("Acknowledgements of what was never sent harm no one") {
  Stage stage(WithCaps(5, 20));
  stage.AddCrowd(100);
  const Viewer& honest = stage.Join();
  RawPeer liar(stage);
  liar.Enter();
  Random random(1);
  StateEncoder encoder;
  for (int frame = 0; frame < 300; ++frame) {
    const auto near_now = [&] { return Wrap(stage.GetWorld().Now().value + random.Below(200) - 100); };
    const auto acks = [&] { return Acks{near_now(), static_cast<uint32_t>(random.Next())}; };
    liar.Send(Channel::kInput,
              encoder.Encode(message::Input{.receipt = {{acks(), acks(), acks()}, near_now()}}));
    liar.Run(DurationOfFrames(1));
  }
  stage.FreezeCrowd();
  stage.Run(500ms);
  CHECK(stage.Difference(honest) == "");
}

TEST_CASE("A late shard skips frames but no event") {
  Stage stage;
  Viewer& viewer = stage.Join();
  viewer.log.clear();
  stage.GetHarness().StallShards(true);
  for (int i = 0; i < 5; ++i) {
    const ActorId actor = stage.Spawn(At(i));
    stage.Run(700ms);
    if (i < 4) stage.GetWorld().Destroy(actor);
  }
  stage.GetHarness().StallShards(false);
  stage.Run(500ms);

  CHECK(viewer.All<on::Spawned>().size() == 5);
  CHECK(viewer.All<on::Destroyed>().size() == 4);
  CHECK(stage.Difference(viewer) == "");
}

TEST_CASE("A shard that skips most frames does not take its clients for slow") {
  Stage stage;
  const Viewer& viewer = stage.Join();
  for (int frame = 0; frame < 40 * kFramesPerSecond; ++frame) {
    stage.GetHarness().StallShards(frame % kFramesPerSecond != 0);
    for (int i = 0; i < 20; ++i) stage.GetWorld().Destroy(stage.Spawn(At(1000, i)));
    stage.Step();
  }
  CHECK(viewer.DisconnectedFor() == "");
}

TEST_CASE("A shard too late to have every event drops its clients and serves new ones", "[whole]") {
  Stage stage;
  const Viewer& viewer = stage.Join();
  stage.RushFrames(FrameFeed::kMaxLagFrames + 1);
  stage.Run(200ms);
  CHECK(viewer.DisconnectedFor() == "overloaded");
  CHECK(stage.Difference(stage.Join()) == "");
}

TEST_CASE("Closing a shard tells its clients why and turns new ones away") {
  Stage stage;
  const Viewer& playing = stage.Join();
  const std::vector<Shard*> shards = stage.GetHarness().Shards();
  for (Shard* shard : shards) shard->Close(DisconnectReason::kShutdown);
  const Viewer& late = stage.Connect();
  stage.Run(500ms);

  CHECK(playing.DisconnectedFor() == "shutdown");
  CHECK(late.DisconnectedFor() == "shutdown");
  CHECK(std::ranges::none_of(shards, &Shard::HasConnections));
}

}  // namespace throng
