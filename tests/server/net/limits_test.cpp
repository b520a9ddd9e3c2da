#include "client/abilities/ability_client.h"
#include "client/replica/held_events.h"
#include "server/replication/sending/stream_sender.h"
#include "tests/support/games.h"
#include "tools/bench/heap.h"

namespace throng {
namespace {

PerLevel<double> RatesOver(Stage& stage, const Viewer& viewer, Duration time) {
  const PerLevel<double> before = viewer.client.UpdatesReceived();
  stage.Run(time);
  PerLevel<double> rates = viewer.client.UpdatesReceived();
  for (const Level level : kLevels) rates[level] = (rates[level] - before[level]) / ToSeconds(time);
  return rates;
}

Link NarrowLink(int kbit_per_second, Duration buffer) {
  Link link = Link::Symmetric(100ms, 0.01);
  link.up.kbit_per_second = link.down.kbit_per_second = kbit_per_second;
  link.up.buffer = link.down.buffer = buffer;
  return link;
}

}  // namespace

TEST_CASE("On a 128 kbit/s link 10000 actors slow the far levels and none starves and no backlog grows",
          "[long]") {
  Stage stage;
  const std::vector<ActorId>& crowd = stage.AddCrowd(10'000);
  Harness::Player& player = stage.GetHarness().Join(NarrowLink(128, GENERATE(100ms, 2000ms)));
  const Client& client = player.client;
  stage.RunUntil([&] { return client.State() == ClientState::kReady; }, 60s);

  const FrameNumber start = stage.GetWorld().Now();
  const PerLevel<double> before = client.UpdatesReceived();
  const uint64_t sent = stage.GetHarness().ServerTraffic().sent;
  stage.Run(30s);
  const auto hz = [&](Level level) { return (client.UpdatesReceived()[level] - before[level]) / 30; };
  const double kbit = static_cast<double>(stage.GetHarness().ServerTraffic().sent - sent) * 8 / 1000 / 30;
  CAPTURE(hz(Level::kForeground), hz(Level::kMidground), hz(Level::kBackground), kbit);

  REQUIRE(client.State() == ClientState::kReady);
  CHECK(std::ranges::all_of(crowd, [&](ActorId actor) { return client.Find(actor)->pose_frame > start; }));
  CHECK(hz(Level::kForeground) / 60 > hz(Level::kMidground) / 30);
  CHECK(hz(Level::kMidground) / 30 > hz(Level::kBackground) / 6);
  CHECK(hz(Level::kForeground) > 20);
  CHECK(kbit == Approx(120).margin(25));
  CHECK(stage.GetWorld().Now() - client.Find(client.Pawn())->pose_frame < 45);
}

TEST_CASE("Clients on 128 kbit/s links among 10000 actors leave the server's memory flat") {
  Stage stage;
  stage.AddCrowd(10'000);
  for (int i = 0; i < 10; ++i) stage.Connect(NarrowLink(128, 250ms), {.decode = false});
  stage.Run(12s);
  const size_t memory = HeapBytes();
  stage.Run(15s);
  // In that time the world makes 3 MB more for them than their links carry. The shard's bounded cache may
  // still gain a table or two.
  CHECK(HeapBytes() < memory + 600'000);
  CHECK(stage.GetServer().ClientCount() == 10);
}

TEST_CASE("A link that widens gets its full rates back") {
  Stage stage;
  stage.AddCrowd(2000);
  const Viewer& viewer = stage.Connect(NarrowLink(128, 250ms));
  stage.Run(15s);
  CHECK(RatesOver(stage, viewer, 5s).midground < 20);
  viewer.link = GoodLink();
  stage.Run(10s);
  const auto [background, midground, foreground] = RatesOver(stage, viewer, 2s);
  CHECK((background > 5.9 && midground > 29 && foreground > 59));
}

TEST_CASE("Loss and an outage and a longer path do not throttle a wide link") {
  Stage stage;
  stage.AddCrowd(2000);
  const Viewer& viewer = stage.Join();
  stage.Run(2s);
  double expected = 29;
  SECTION("loss") {
    viewer.link = Link::Symmetric(50ms, 0.1, 20ms);
    expected = 25;
  }
  SECTION("an outage") {
    viewer.link.down.loss = 1;
    stage.Run(2200ms);
    viewer.link.down.loss = 0;
  }
  SECTION("a longer path") {
    viewer.link = Link::Symmetric(400ms);
    stage.Run(6s);
  }
  stage.Run(1s);
  CHECK(RatesOver(stage, viewer, 8s).midground > expected);
}

TEST_CASE("An overloaded server refuses joins and slows the far levels until it has recovered") {
  const bool is_tick = GENERATE(true, false);
  Stage stage;
  stage.AddCrowd(1000);
  const Viewer& viewer = stage.Join();
  const auto take = [&](double frames) {
    stage.each_frame = [&stage, is_tick, work = FromSeconds(frames / kFramesPerSecond)] {
      if (is_tick) stage.GetServer().NoteLoad(work);
      for (Shard* shard : stage.GetHarness().Shards()) shard->NoteLoad(is_tick ? Duration{} : work);
    };
    stage.Run(5s);
  };
  const double limit = is_tick ? Server::kMaxLoad : Shard::kMaxLoad;

  take(0.95 * limit);
  stage.Join();
  take(1.1 * limit);
  CHECK(RatesOver(stage, viewer, 2s).midground == 15);
  if (!is_tick) {
    stage.Join();
    take(1.1 * Shard::kMaxLoadForJoins);
  }
  const Viewer& late = stage.Connect();
  const auto [background, midground, foreground] = RatesOver(stage, viewer, 2s);
  CHECK(late.DisconnectedFor() == "overloaded");
  CHECK(foreground == 60);
  CHECK(midground == 15);
  CHECK(background == Approx(is_tick ? 3 : 6));

  take(0.5 * limit);
  stage.Join();
  CHECK(RatesOver(stage, viewer, 2s).midground == 30);
}

TEST_CASE("One long stall is no overload") {
  Stage stage;
  stage.GetServer().NoteLoad(30s);
  CHECK_FALSE(stage.GetServer().IsOverloaded());
}

TEST_CASE("A flood of edits or of datagrams is served up to its limit and then ends only that client") {
  const int excess = GENERATE(0, 1);
  Stage stage;
  const Viewer& honest = stage.Join();
  RawPeer peer(stage);
  peer.Enter();
  SECTION("edits") {
    const PackedEdit edit{peer.pawn, PropertyNamed("Hat"), "\x01"};
    for (int sent = 0; sent < kClientEditBurst; sent += 64) peer.Send(message::Edits{std::vector(64, edit)});
    peer.Send(message::Edits{std::vector(excess, edit)});
  }
  SECTION("datagrams") {
    StateEncoder encoder;
    for (int sent = 0; sent < Connection::kUnreliableBurst + excess; ++sent)
      peer.Send(Channel::kInput, encoder.Encode(message::Input{}));
  }
  REQUIRE(honest.client.ExecuteAbility("Wave"));
  peer.Run(300ms);
  CHECK(peer.disconnected_for == (excess == 0 ? "" : "flooding"));
  CHECK(honest.All<on::AbilityJudged>().at(0).verdict == Verdict::kAccepted);
  CHECK(stage.Difference(honest) == "");
}

TEST_CASE("The library keeps its writes and unreliable calls under the server's limits") {
  Stage stage(
      SmallGame("Properties.Bag = { Type = 'array', MaxLength = 50000, Of.Type = 'bool', Writer = 'Owner' }\n"
                "Rpcs.Ping = { Kind = 'Server', Reliable = false, CallsPerSecond = 1000 }",
                {{"player.lua", "function T:Ping() end"}}));
  const Viewer& eager = stage.Join();
  const ActorId pawn = eager.client.Pawn();
  for (int frame = 0; frame < 300; ++frame) {
    for (size_t index = 0; eager.client.WriteElement(pawn, {}, index % 100, true);) ++index;
    while (eager.Call(pawn, "Ping")) {
    }
    stage.Step();
  }
  CHECK(eager.DisconnectedFor() == "");
}

TEST_CASE("A message may have as many edits as its limit and no more") {
  const size_t excess = GENERATE(0, 1);
  Stage stage;
  RawPeer peer(stage);
  peer.Enter();
  peer.Send(message::Edits{
      std::vector(kMaxEditsFromClient + excess, PackedEdit{peer.pawn, PropertyNamed("Hat"), "\x01"})});
  peer.Run(200ms);
  CHECK(peer.disconnected_for == (excess == 0 ? "" : "bad_message"));
}

TEST_CASE("Once others have filled the shard's queue only a client that sends much is dropped as overloaded",
          "[whole]") {
  const size_t excess = GENERATE(0, 1);
  Stage stage;
  RawPeer peer(stage);
  peer.Enter();
  Shard& shard = *stage.GetHarness().Shards()[0];
  for (int flood = 0; flood < 2; ++flood) {
    CommandBatch filler{std::vector(CommandQueue::kCapacity, Command{{}, command::ClaimPose{}})};
    shard.Commands().Offer(filler);
    shard.Receive(stage.GetHarness().Now());
    peer.Send(message::Edits{std::vector(CommandQueue::kReservedOfClient + excess,
                                         PackedEdit{peer.pawn, PropertyNamed("Hat"), "\x01"})});
    peer.Run(200ms);
    CHECK(peer.disconnected_for == (excess == 0 ? "" : "overloaded"));
  }
}

TEST_CASE("An ability request is answered as busy only if its sender or very many have filled the queue") {
  const auto [flooders, each, is_busy] =
      GENERATE(table<uint32_t, size_t, bool>({{4, RequestQueue::kMaxWaiting, false},
                                              {2 * RequestQueue::kMaxWaiting - 1, 1, false},
                                              {2 * RequestQueue::kMaxWaiting, 1, true}}));
  Stage stage;
  const Viewer& caster = stage.Join();
  const AbilityRequest stuck{.kind = AbilityRequest::Kind::kRelease,
                             .step = Wrap(stage.GetWorld().Now().value + 9999)};
  for (size_t i = 0; i < std::min(flooders * each, 2 * RequestQueue::kMaxWaiting); ++i)
    stage.GetAbilities().Receive({9, 9, static_cast<uint32_t>(1 + i % flooders)}, caster.client.Pawn(),
                                 stuck);
  REQUIRE(caster.client.ExecuteAbility("Wave"));
  stage.Run(200ms);
  CHECK(caster.All<on::AbilityJudged>().at(0).verdict == (is_busy ? Verdict::kBusy : Verdict::kAccepted));
}

TEST_CASE(
    "Once others have filled the queue of calls only those beyond a client's share are answered as busy") {
  const size_t excess = GENERATE(0, 1);
  Stage stage(SmallGame("Rpcs.Ping = { Kind = 'Server', Callers = 'Anyone', CallsPerSecond = 100 }",
                        {{"player.lua", "function T:Ping() end"}}));
  const Viewer& caller = stage.Join();
  const RpcCall ping{caller.client.Pawn(), {}};
  Calls& calls = stage.GetServer().GetSimulation().GetCalls();
  for (uint32_t other = 1; other <= Calls::kMaxWaiting; ++other) calls.Receive({9, 9, other}, ping);
  for (size_t i = 0; i < QueueShares::kReserved + excess; ++i)
    calls.Receive(stage.GetWorld().OwnerOf(ping.actor), ping);
  stage.Run(200ms);
  const std::vector<on::CallRefused> refusals = caller.All<on::CallRefused>();
  REQUIRE(refusals.size() == excess);
  CHECK((excess == 0 || refusals[0].reason == RpcRefusal::kBusy));
}

TEST_CASE("Inputs beyond their burst are dropped and end nothing") {
  const int excess = GENERATE(0, 1, 100);
  Stage stage;
  RawPeer peer(stage);
  peer.Enter();
  StateEncoder encoder;
  for (int sent = 0; sent < Connection::kInputBurst + excess; ++sent)
    peer.Send(Channel::kInput, encoder.Encode(message::Input{.ping = Duration{}}));
  peer.Run(200ms);
  CHECK(peer.pongs == Connection::kInputBurst);
  CHECK(peer.disconnected_for == "");
}

TEST_CASE("Unreliable calls beyond their burst are dropped and end nothing") {
  const int excess = GENERATE(0, 1, 100);
  Stage stage;
  RawPeer peer(stage);
  peer.Enter();
  for (int sent = 0; sent < kClientMessageBurst + excess; ++sent)
    peer.Send(Channel::kCalls, EncodeClientMessage(message::Call{peer.pawn, RpcId{99}}));
  peer.Run(200ms);
  CHECK(stage.GetServer().GetSimulation().Refused().calls == kClientMessageBurst);
  CHECK(peer.disconnected_for == "");
}

TEST_CASE("The library leaves only so many requests unanswered") {
  Stage stage;
  Client& client = stage.Join().client;
  for (size_t i = 0; i < AbilityClient::kMaxUnanswered; ++i)
    REQUIRE(client.RequestAbility(AbilityNamed("Wave")));
  CHECK_FALSE(client.RequestAbility(AbilityNamed("Wave")));
  stage.Run(2s);
  CHECK(client.RequestAbility(AbilityNamed("Wave")));
}

TEST_CASE("Calls that wait for their actor to reach the foreground are held only up to a limit") {
  const size_t excess = GENERATE(0, 1);
  Stage stage(SmallGame("Rpcs.Ping = { Kind = 'Multicast' }"), WithCaps(0, 0));
  const ActorId far = stage.Spawn(At(50));
  const Viewer& viewer = stage.Join();
  viewer.link.down.drop = AllOn(Channel::kForeground);
  stage.Run(100ms);
  for (size_t i = 0; i < HeldEvents::kMaxHeld + excess; ++i)
    stage.GetWorld().Notify(
        {Recipients::Only(stage.GetWorld().OwnerOf(viewer.client.Pawn())), RpcCall{far, {}}});
  stage.Run(8s);
  CHECK(viewer.Calls().size() == excess);
}

TEST_CASE("A stream with more than its limit of bytes unacknowledged is too slow") {
  const size_t excess = GENERATE(0, 1);
  constexpr size_t kLengthBytes = 4;
  StreamSender stream({1});
  stream.Push(
      std::make_shared<const std::vector<uint8_t>>(StreamSender::kMaxBacklogBytes - kLengthBytes + excess),
      {1});
  CHECK(stream.IsHopeless({1}) == (excess > 0));
}

}  // namespace throng
