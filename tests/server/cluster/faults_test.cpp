// Each fault of a cluster has its outcome.
#include "tests/server/cluster/cluster_stage.h"

namespace throng {

using Counts = std::map<std::string, size_t>;

TEST_CASE("The players of a killed edge resume on another within five seconds and nobody else notices") {
  ClusterStage stage(WithEdges(3));
  for (size_t edge = 0; edge < 3; ++edge) stage.Edge(edge).broker.link.delay = GENERATE(0ms, 40ms);
  const Viewer& moved = stage.Join();
  const Viewer& other = stage.Join();
  const ActorId pawn = moved.client.Pawn();
  stage.StartCounting({&moved, &other});
  stage.Run(1s);

  stage.Edge(0).Kill();
  if (GENERATE(false, true)) stage.Edge(2).Kill();
  stage.RunUntil([&] { return !moved.All<on::Resumed>().empty(); }, 5s);

  CHECK(moved.client.Pawn() == pawn);
  CHECK(moved.All<on::Resumed>().front().missed_calls == 0);
  CheckNothingLost(stage, moved, other);
  CHECK(other.All<on::Reconnecting>().empty());
  CHECK(other.All<on::Destroyed>().empty());
}

TEST_CASE("A view keeps its rules and its private values when its edge is killed") {
  HarnessOptions options = WithEdges(2);
  options.server.views.foreground_cap = 1;
  ClusterStage stage(options,
                     "function T:Favour(client) client:SetPriority(Throng.GetActors()[1], 0) "
                     "client:GetPawn().Secret = 'mine' end");
  const ActorId by_server = stage.Spawn(At(500));
  const ActorId by_client = stage.Spawn(At(900));
  const ActorId nearest = stage.Spawn(At(50));
  const Viewer& viewer = stage.Join();
  Order(stage, "Favour");
  REQUIRE(viewer.client.ChangeRelevancy(relevancy::SetCaps{kProximityBased, Caps{2, 0}}));
  REQUIRE(viewer.client.ChangeRelevancy(relevancy::PushOrigin{by_client}));
  stage.Run(1s);

  stage.Edge(0).Kill();
  stage.Write(viewer.client.Pawn(), "Secret", "changed meanwhile");
  stage.Run(4s);
  CHECK(Lines{viewer.LevelOf(by_server), viewer.LevelOf(by_client), viewer.LevelOf(nearest)} ==
        Lines{"foreground", "foreground", "background"});
  CHECK(viewer.Read(viewer.client.Pawn(), "Secret") == Value{"changed meanwhile"});
  CHECK(stage.log == "");
}

TEST_CASE("A player whose edge is killed hears the end of what it saw begin and no call from out of range") {
  const int64_t seconds = GENERATE(2, 6);
  ClusterStage stage(
      WithEdges(2),
      "function T:Mutter() for _, actor in ipairs(Throng.GetActors()) do actor:Muttered() end end");
  stage.Spawn(At(500));
  const Viewer& viewer = stage.Join();
  const Viewer& caster = stage.Join();
  stage.GetServer().GetSimulation().Teleport(caster.client.Pawn(), At(200));
  REQUIRE(caster.client.ConfirmExecute(caster.client.Game().FindAbility("Channel").value(), {},
                                       {{"Seconds", seconds}}));
  stage.Run(1s);
  REQUIRE(viewer.All<on::AbilityExecuted>().size() == 1);

  stage.Edge(0).Kill();
  Order(stage, "Mutter", 7s);
  CHECK(viewer.All<on::AbilityEnded>().size() == 1);
  CHECK(viewer.Calls() == Lines{"Muttered()"});
  CHECK(stage.log == "");
}

TEST_CASE("Every edge can be drained and replaced while its players play") {
  ClusterStage stage;
  const Viewer& one = stage.Join();
  const Viewer& other = stage.Join();
  stage.StartCounting({&one, &other});
  for (size_t old = 0; old < 2; ++old) {
    stage.AddEdge();
    stage.Run(1s);
    GENERATE(true, false) ? stage.Edge(old).link->Drain()
                          : static_cast<void>(stage.Cluster().World().Drain(static_cast<EdgeSlot>(old)));
    stage.RunUntil([&] { return !stage.Edge(old).server->Shards().front()->HasConnections(); }, 1s);
    stage.Edge(old).link->Close();
    stage.Edge(old).Kill();
    stage.Run(1s);
  }
  const Counts counts = stage.ClientsByEdge();
  CHECK(counts.size() == 2);
  CHECK(counts.at("edge-3") + counts.at("edge-4") == 2);
  CheckNothingLost(stage, one, other);
}

TEST_CASE("A draining edge with no other keeps its players and takes no new ones") {
  ClusterStage stage(WithEdges(1));
  const Viewer& viewer = stage.Join();
  stage.Edge(0).link->Drain();
  stage.Run(100ms);
  const Viewer& late = stage.Connect();
  stage.Run(3s);
  CHECK(late.DisconnectedFor() == "draining");
  CHECK(viewer.All<on::Reconnecting>().empty());

  ++viewer.link.port;
  stage.RunUntil([&] { return !viewer.All<on::Resumed>().empty(); }, 3s);

  stage.AddEdge();
  stage.Run(2s);
  CHECK(stage.ClientsByEdge() == Counts{{"edge-1", 0}, {"edge-2", 1}});
}

TEST_CASE("An edge that is paused or cut off catches up or its players go elsewhere") {
  const auto [outage, moves] = GENERATE(table<Duration, bool>({{600ms, false}, {4s, true}, {14s, true}}));
  const std::string fault = GENERATE("paused", "deaf", "mute");
  CAPTURE(outage, fault);
  ClusterStage stage;
  const Viewer& troubled = stage.Join();
  const Viewer& other = stage.Join();
  stage.StartCounting({&troubled, &other});
  const auto set = [&](bool is_on) {
    SimulatedCluster::Edge& edge = stage.Edge(0);
    edge.is_paused = is_on && fault == "paused";
    edge.broker.link.loses_received = is_on && fault == "deaf";
    edge.broker.link.loses_sent = is_on && fault == "mute";
  };
  other.client.SetInput({.x = MoveInput::kFullTilt / 16});
  stage.Run(500ms);
  const double updates = other.client.UpdatesReceived().foreground;
  set(true);
  stage.Run(outage);
  set(false);
  CHECK(other.client.UpdatesReceived().foreground - updates ==
        Approx(ToSeconds(outage) * kFramesPerSecond).margin(1));

  CheckNothingLost(stage, troubled, other);
  CHECK(stage.ClientsByEdge() == Counts{{"edge-1", moves ? 0 : 1}, {"edge-2", moves ? 2 : 1}});
  CHECK(stage.Edge(0).link->IsServing());
  CHECK(other.All<on::Reconnecting>().empty());
}

TEST_CASE("Play goes on after the broker has been down and nothing is lost or applied twice") {
  const Duration outage = GENERATE(Duration(500ms), 6s, 20s);
  ClusterStage stage;
  const Viewer& one = stage.Join();
  const Viewer& other = stage.Join();
  stage.StartCounting({&one, &other});
  stage.Run(500ms);
  stage.Cluster().GetBroker().is_down = true;
  stage.Run(outage);
  stage.Cluster().GetBroker().is_down = false;
  stage.Run(5s);

  CheckNothingLost(stage, one, other);
  if (outage > kSessionLimit) return;
  CHECK(stage.GetServer().GetSeats().Resumes() == 0);
  CHECK(stage.Edge(0).link->Stats().gaps > 0);
  CHECK(stage.Cluster().World().Report().link.resends > 0);
}

TEST_CASE("An edge in another region does not take a break in the way there for the end of the world") {
  ClusterStage stage(WithEdges(1));
  stage.Edge(0).Kill();
  stage.Cluster().AddEdge({.region = "far", .auth = {.server_key = stage.key}});
  stage.Run(1s);
  const Viewer& one = stage.Join();
  const Viewer& other = stage.Join();
  stage.StartCounting({&one, &other});
  stage.Cluster().LinkOfWorld() = {.loses_sent = true, .loses_received = true};
  stage.Run(GENERATE(6s, 15s));
  stage.Cluster().LinkOfWorld() = {};
  stage.Run(5s);
  CheckNothingLost(stage, one, other);
}

TEST_CASE("A stranger at a dead edge's address keeps no one from resuming on the others") {
  ClusterStage stage;
  const Viewer& viewer = stage.Join();
  stage.Edge(1).Kill();
  Server stranger(TestContent(), {.max_clients = 9}, stage.Edge(1).transports);
  stage.each_frame = [&] {
    stranger.Shards().front()->Receive(stage.GetHarness().Now());
    stranger.Shards().front()->Flush();
  };
  stage.Cluster().GetBroker().is_down = true;
  stage.Run(8s);
  stage.Cluster().GetBroker().is_down = false;
  stage.Run(2s);
  CHECK(stage.Difference(viewer) == "");
}

TEST_CASE("What the game says before a kick arrives even if the edge gets both at once") {
  ClusterStage stage(WithEdges(1),
                     "function T:Expel(client) client:GetPawn():Whispered('goodbye') client:Kick() end");
  const Viewer& viewer = stage.Join();
  stage.Edge(0).is_paused = true;
  Order(stage, "Expel", 200ms);
  stage.Edge(0).is_paused = false;
  stage.Run(1s);
  CHECK(viewer.Calls() == Lines{"Whispered(goodbye)"});
  CHECK(viewer.DisconnectedFor() == "kicked");
}

TEST_CASE("Clients that fill the way to the world are dropped and the others play on") {
  ClusterStage stage(WithEdges(1));
  stage.Edge(0).broker.link.delay = 100ms;
  const Viewer& one = stage.Join();
  const Viewer& other = stage.Join();
  std::deque<RawPeer> heavy;
  for (int i = 0; i < 4; ++i) {
    RawPeer& peer = heavy.emplace_back(stage);
    peer.Send(message::Hello{});
    peer.Send(message::EnterWorld{});
    peer.Run(1s);
  }
  stage.StartCounting({&one, &other});
  for (int frame = 0; frame < 2 * kFramesPerSecond; ++frame) {
    for (RawPeer& peer : heavy) {
      for (int i = 0; i < 3 && peer.disconnected_for.empty(); ++i)
        peer.Send(message::Call{peer.pawn, RpcId{99}, std::string(15'000, 'x')});
      peer.Flush();
    }
    heavy.front().Run(DurationOfFrames(1));
  }
  CHECK(heavy.front().disconnected_for == "overloaded");
  CHECK(std::ssize(Heard(one, "Told", one)) > stage.counted - 20);
}

TEST_CASE("A broker that loses and reorders and repeats messages loses no call") {
  ClusterStage stage;
  const Viewer& one = stage.Join();
  const Viewer& other = stage.Join();
  stage.Cluster().LinkOfWorld() = {20ms, 40ms, 0.1, 0.1};
  stage.StartCounting({&one, &other});
  stage.Run(20s);
  stage.Cluster().LinkOfWorld() = {};
  CheckNothingLost(stage, one, other);
}

TEST_CASE("When the world ends its clients are told within seconds and its edges serve the next") {
  const auto [ending, limit] =
      GENERATE(table<std::string, Duration>({{"killed", 5s}, {"replaced", 1500ms}, {"stopped", 200ms}}));
  const GameContent next = *LoadGameOf(SmallGame("Properties.Motto = { Type = 'string' }"));
  Harness harness(*LoadGameOf(CountingGame()), WithEdges(2));
  const auto run = [&](Duration time, const Client& client, ClientState until) {
    for (int64_t frames = FrameAt(time).value; frames > 0 && client.State() != until; --frames)
      harness.Step([] {});
    REQUIRE(client.State() == until);
  };
  const Client& first = harness.Join(GoodLink()).client;
  run(1s, first, ClientState::kReady);

  if (ending == "stopped") harness.Cluster()->World().Close();
  ending == "replaced" ? harness.RestartServer(next) : harness.Cluster()->KillWorld();
  run(limit, first, ClientState::kDisconnected);
  CHECK(std::get<on::Disconnected>(first.Events().back()).reason == DisconnectReason::kShutdown);

  if (ending != "replaced") harness.RestartServer(next);
  for (int frame = 0; frame < kFramesPerSecond; ++frame) harness.Step([] {});
  const Client& second = harness.Join(GoodLink()).client;
  run(1s, second, ClientState::kReady);
  CHECK(second.TypeOf(second.Pawn())->FindProperty("Motto"));
}

TEST_CASE("A world whose link has missed events drops its players and its edges begin again") {
  ClusterStage stage;
  const Viewer& viewer = stage.Join();
  stage.RushFrames(FrameFeed::kMaxLagFrames + 1);
  stage.Run(5s);
  CHECK(viewer.DisconnectedFor() == "overloaded");
  CHECK(stage.Difference(stage.Join()) == "");
}

TEST_CASE("Nonsense on a subject is counted and dropped") {
  ClusterStage stage;
  const Viewer& one = stage.Join();
  const Viewer& other = stage.Join();
  std::string real;
  stage.Edge(0).broker.link.on_received = [&](const std::string& bytes) { real = bytes; };
  stage.StartCounting({&one, &other});
  stage.Run(500ms);

  std::string damaged = real;
  damaged[damaged.size() / 2] ^= 1;
  const Lines nonsense{"",
                       "hello",
                       real.substr(0, real.size() / 2),
                       damaged,
                       Wrap(ClusterVersion(), "\xff\xff"),
                       Wrap("0.1", "")};
  Broker& stranger = stage.Cluster().GetBroker().Connect();
  const Subjects subjects(SimulatedCluster::kName);
  for (const std::string& subject :
       {subjects.Frames(), subjects.World(), subjects.Beacons(), subjects.Edge(1)}) {
    for (const std::string& bytes : nonsense) stranger.Publish(subject, bytes);
  }
  CheckNothingLost(stage, one, other);
  CHECK(stage.Cluster().World().Report().link.malformed == 2 * nonsense.size());
  CHECK(stage.Edge(0).link->Stats().malformed == 2 * nonsense.size());
  CHECK(stage.Edge(1).link->Stats().malformed == nonsense.size());
  CHECK(stage.GetServer().GetSeats().Resumes() == 0);
}

}  // namespace throng
