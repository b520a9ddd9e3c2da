// What holds across the edges of a world.
#include "server/auth/token.h"
#include "tests/server/cluster/cluster_stage.h"

namespace throng {
namespace {

std::string TokenOf(const std::string& account, int id, const std::string& key = "key") {
  return SignToken(R"({"aud":"throng","iat":0,"exp":9,"rank":7,"sub":")" + account + R"(","jti":)" +
                       std::to_string(id) + "}",
                   key);
}

std::string OutcomeOf(Stage& stage, const std::string& token) {
  const Viewer& viewer = stage.Connect(GoodLink(), {.token = token});
  stage.Run(1s);
  return viewer.client.State() == ClientState::kReady ? "ready" : viewer.DisconnectedFor();
}

}  // namespace

TEST_CASE("An edge that joins a running world serves all of it within a second") {
  ClusterStage stage(WithEdges(1));
  const std::vector<ActorId>& crowd = stage.AddCrowd(3000);
  for (const ActorId actor : crowd) stage.Write(actor, "Name", std::string(60, 'n'));
  stage.Write(crowd[0], "Bag", List{int64_t{1}, int64_t{2}});
  REQUIRE(stage.GetWorld().Attach(crowd[1], {crowd[2]}));
  stage.GetWorld().SetPriority(crowd[0], 0);
  stage.Join();
  stage.GetWorld().Destroy(crowd[3]);
  stage.Run(1s);

  SimulatedCluster::Edge& edge = stage.AddEdge();
  edge.broker.link.delay = 50ms;
  stage.RunUntil([&] { return edge.link->IsServing(); }, 1s);
  const Viewer& viewer = stage.Join();
  stage.FreezeCrowd();
  stage.Run(2s);
  CHECK(stage.ClientsByEdge().at("edge-2") == 1);
  CHECK(stage.Difference(viewer) == "");
  CHECK(viewer.LevelOf(crowd[0]) == "foreground");
  CHECK(viewer.client.ParentOf(crowd[1]) == crowd[2]);
}

TEST_CASE("A frame and a keyframe beyond the broker's largest message arrive in pieces") {
  ClusterStage stage(WithEdges(1));
  const std::vector<ActorId>& crowd = stage.AddCrowd(20'000);
  stage.FreezeCrowd();
  for (const ActorId actor : crowd) stage.Write(actor, "Name", std::string(60, 'n'));
  stage.Step();
  REQUIRE(stage.Cluster().World().Report().link.traffic.sent > 2 * kMaxPacketBytes);
  stage.AddEdge();
  stage.Run(500ms);
  for (size_t edge = 0; edge < 2; ++edge) {
    const Frame& frame = *stage.Edge(edge).server->Feed().Newest()->frame;
    CHECK(frame.poses == stage.GetServer().Feed().Newest()->frame->poses);
  }
}

TEST_CASE("A value that went back to its default before an edge joined reaches a client that resumes there") {
  ClusterStage stage(WithEdges(1));
  const ActorId actor = stage.Spawn(At(1));
  stage.Write(actor, "Name", "for a while");
  const Viewer& viewer = stage.Join();
  stage.Edge(0).broker.link.loses_received = stage.Edge(0).broker.link.loses_sent = true;
  stage.Write(actor, "Name", "");
  stage.Run(kSessionLimit + 1s);
  stage.Edge(0).broker.link = {};
  stage.Run(5s);
  CHECK(viewer.All<on::Resumed>().size() == 1);
  CHECK(viewer.Read(actor, "Name") == Value{""});
}

TEST_CASE("A private value goes only to the edge of a player who may have it") {
  ClusterStage stage(WithEdges(3), R"(
    function T:Hide(owner, ally)
      local pawn = owner:GetPawn()
      ally:JoinAudience('red')
      pawn:SetAudience('red')
      pawn.Secret, pawn.Plan, pawn.Name = 'the-secret', 'the-plan', 'the-name'
      pawn:Whispered('the-whisper')
      pawn:Rallied('the-rally')
    end
    function T:Expel(owner, ally) ally:LeaveAudience('red') owner:GetPawn().Plan = 'the-next-plan' end)");
  std::array<std::string, 4> carried;
  const auto tap = [&](size_t edge) {
    stage.Edge(edge).broker.link.on_received = [&, edge](const std::string& bytes) {
      carried[edge] += bytes;
    };
  };
  const auto words_to = [&](size_t edge) {
    std::string found;
    for (const std::string word : {"name", "secret", "whisper", "plan", "rally", "next-plan"})
      found += carried[edge].find("the-" + word) != std::string::npos ? word + " " : "";
    return found;
  };
  for (size_t edge = 0; edge < 3; ++edge) tap(edge);
  const Viewer& owner = stage.Join();
  const Viewer& ally = stage.Join();
  stage.Join();
  Order(stage, "Hide");
  stage.AddEdge();
  tap(3);
  CHECK(ally.Read(owner.client.Pawn(), "Plan") == Value{"the-plan"});
  Order(stage, "Expel");

  CHECK(words_to(0) == "name secret whisper ");
  CHECK(words_to(1) == "name plan rally ");
  CHECK(words_to(2) == "name ");
  CHECK(words_to(3) == "name ");
  CHECK(stage.log == "");
}

TEST_CASE("Seats and used tokens and logins hold across edges whichever side has the keys") {
  const bool world_has_keys = GENERATE(true, false);
  HarnessOptions options = WithEdges(2);
  options.server.max_clients = 2;
  if (world_has_keys) options.server.auth.token_keys = {"key"};
  ClusterStage stage(options,
                     "function T:OnJoin(client) print(client:GetAccount(), client:GetClaims().rank) end");
  for (size_t edge = 0; edge < 2 && !world_has_keys; ++edge) stage.Edge(edge).link->Tokens().SetKeys({"key"});

  const Viewer& first = stage.Connect(GoodLink(), {.token = TokenOf("ann", 1)});
  stage.Run(1s);
  CHECK(OutcomeOf(stage, TokenOf("ann", 1)) == "bad_token");
  CHECK(OutcomeOf(stage, "") == "bad_token");
  CHECK(OutcomeOf(stage, TokenOf("ann", 2)) == "ready");
  CHECK(first.DisconnectedFor() == "replaced");
  CHECK(OutcomeOf(stage, TokenOf("bo", 1, "forged")) == "bad_token");
  CHECK(OutcomeOf(stage, TokenOf("bo", 1)) == "ready");
  CHECK(OutcomeOf(stage, TokenOf("cy", 1)) == "server_full");
  CHECK_THAT(stage.log, Mentions("ann 7") && Mentions("bo 7"));
}

TEST_CASE("An edge with another version or key is refused and says why") {
  HarnessOptions options = WithEdges(1);
  options.server.auth.token_keys = {"old", "key"};
  ClusterStage stage(options);
  const auto failure_of = [&](const EdgeOptions& edge_options) {
    const EdgeLink& link = *stage.Cluster().AddEdge(edge_options).link;
    stage.Run(500ms);
    return link.Failure().value_or(Error{link.IsServing() ? "serving" : "waiting"}).message;
  };
  CHECK_THAT(failure_of({.auth = {.server_key = stage.key}, .version = "0.9"}),
             Mentions("has version " + ClusterVersion()) && Mentions("this edge has 0.9"));
  CHECK_THAT(failure_of({.auth = {.server_key = Key{7}}}), Mentions("Auth.ServerKeyFile has another key"));
  CHECK_THAT(failure_of({}), Mentions("has no Auth.ServerKeyFile"));
  CHECK_THAT(failure_of({.auth = {.token_keys = {"other"}, .server_key = stage.key}}),
             Mentions("no key in common"));
  CHECK(failure_of({.auth = {.token_keys = {"key", "new"}, .server_key = stage.key}}) == "serving");
  CHECK(stage.ClientsByEdge().size() == 2);
}

TEST_CASE("Where only the edges have token keys they must agree") {
  ClusterStage stage(WithEdges(1));
  stage.Edge(0).link->Tokens().SetKeys({"key"});
  stage.Edge(0).link->Report({});
  stage.Run(100ms);
  const auto [keys, is_refused] =
      GENERATE(table<Lines, bool>({{Lines{}, true}, {Lines{"other"}, true}, {Lines{"new", "key"}, false}}));
  const EdgeLink& link =
      *stage.Cluster().AddEdge({.auth = {.token_keys = keys, .server_key = stage.key}}).link;
  stage.Run(500ms);
  CHECK(link.Failure().has_value() == is_refused);
}

TEST_CASE("Many notices to one audience carry its members once") {
  const auto bytes_for = [](int players) {
    ClusterStage stage(WithEdges(1), R"(
      function T:OnJoin(client) client:JoinAudience('red') end
      function T:Plot() for _, actor in ipairs(Throng.GetActors()) do actor:SetAudience('red') actor.Plan = 'x' end end)");
    for (int actor = players; actor < 300; ++actor) stage.Spawn(At(actor));
    for (int player = 0; player < players; ++player) stage.Connect(GoodLink(), {.decode = false});
    stage.Run(2s);
    const uint64_t before = stage.Cluster().World().Report().link.traffic.sent;
    Order(stage, "Plot", 100ms);
    return stage.Cluster().World().Report().link.traffic.sent - before;
  };
  CHECK(bytes_for(100) < bytes_for(1) * 5 / 4);
}

TEST_CASE("A view that has yet to be sent the first frames' background can be asked about") {
  const ViewReport view{.slices = {{.current_until = FrameNumber{-9}}}};
  CHECK(DecodeWorldMessage(EncodeWorldMessage(to_world::ViewAnswer{1, view})));
}

TEST_CASE("Of two worlds with one name the newcomer gives way") {
  ClusterStage stage;
  NameClaim namesake(stage.Cluster().GetBroker().Connect(), SimulatedCluster::kName, WorldId{99}, -100);
  NameClaim neighbour(stage.Cluster().GetBroker().Connect(), "another", WorldId{99}, 0);
  while (neighbour.Wait(stage.GetHarness().Now())) {
    namesake.Wait(stage.GetHarness().Now());
    stage.Step();
  }
  CHECK_THAT(namesake.Loss().value().message, Mentions("already named \"throng\""));
  CHECK_FALSE(neighbour.Loss());
  CHECK_FALSE(stage.Cluster().World().Failure());
}

TEST_CASE("A client on a far edge knows the world's clock and its whole round trip") {
  ClusterStage stage;
  stage.Edge(0).broker.link.delay = 100ms;
  stage.Run(11s);
  const Viewer& far = stage.Join();
  const Viewer& near = stage.Join();
  far.client.SetInput({.x = MoveInput::kFullTilt});
  stage.Run(5s);
  CHECK(ToSeconds(far.client.RoundTrip() - near.client.RoundTrip()) == Approx(0.2).margin(0.02));
  CHECK(ToSeconds(far.client.ServerTime() - near.client.ServerTime()) == Approx(0).margin(0.01));
  const uint64_t corrections = far.client.Corrections();
  stage.Run(5s);
  CHECK(far.client.Corrections() == corrections);
}

}  // namespace throng
