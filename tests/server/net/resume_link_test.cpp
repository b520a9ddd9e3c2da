// Players that lose their connections, over real ENet.
#include <numeric>

#include "tests/support/links.h"
#include "tests/support/moves.h"

namespace throng {
namespace {

constexpr const char* kLogsHooks = R"(
  function T:OnJoin(client) client.mark = 'mine' end
  function T:OnSuspend(client) print('suspend', client:IsSuspended(), client:IsConnected()) end
  function T:OnResume(client) print('resume', client.mark, client:IsSuspended()) end
  function T:OnLeave(client, reason) print('leave', reason) end
)";

// The pawn repeats each number that its player says, and counts them in a private property.
GameFiles ResumeGame(const std::string& game_script = "") {
  return SmallGame(R"(
    Movement = {}
    Abilities = ["Shout", "Slow"]
    Attributes = ["Mana"]
    Properties.Count = { Type = "int", OwnerOnly = true }
    Properties.Name = { Type = "string" }
    Rpcs.Say = { Kind = "Server", CallsPerSecond = 1000, Arguments = [{ Name = "N", Type = "int" }] }
    Rpcs.Said = { Kind = "Multicast", CallsPerSecond = 1000, Arguments = [{ Name = "N", Type = "int" }] }
    Rpcs.Told = { Kind = "Client", CallsPerSecond = 1000, Arguments = [{ Name = "N", Type = "int" }] }
    [Types.Rock]
    Properties.Name = { Type = "string" }
    Rpcs.Told = { Kind = "Client" }
    [Attributes]
    Mana = { Max = 1000, Default = 1000 }
    [Abilities]
    Shout = { Cost.Mana = 1 }
    Slow = { Cooldown = 100 }
  )",
                   {{"game.lua", kLogsHooks + game_script},
                    {"player.lua", "function T:Say(_, n) self.Count = self.Count + 1 self:Said(n) end"}});
}

HarnessOptions OnShards(size_t shards, uint64_t seed = 1) {
  HarnessOptions options = OverEnet(seed);
  options.shards = shards;
  return options;
}

void Cut(const Viewer& viewer, bool is_cut = true) {
  viewer.link.up.loss = viewer.link.down.loss = is_cut ? 1 : 0;
}

void AwaitResume(Stage& stage, const Viewer& viewer, Duration limit = 3s) {
  const size_t before = viewer.All<on::Resumed>().size();
  stage.RunUntil([&] { return viewer.All<on::Resumed>().size() > before; }, limit);
}

std::vector<int64_t> NumbersOf(const Viewer& viewer, const std::string& rpc) {
  std::vector<int64_t> numbers;
  for (const on::Called& call : viewer.All<on::Called>()) {
    if (viewer.client.Game().Type(call.type).Rpc(call.rpc).name == rpc)
      numbers.push_back(std::get<int64_t>(call.arguments.at(0)));
  }
  return numbers;
}

std::vector<int64_t> OneTo(int64_t last) {
  std::vector<int64_t> numbers(static_cast<size_t>(last));
  std::iota(numbers.begin(), numbers.end(), 1);
  return numbers;
}

void Tell(Stage& stage, ActorId actor, int64_t number) {
  const RpcId rpc = stage.GetWorld().TypeOf(actor).FindRpc("Told").value();
  REQUIRE(stage.GetServer().GetSimulation().GetCalls().Send(actor, rpc, List{number}));
}

}  // namespace

TEST_CASE("A player whose address changes plays on within three seconds, on whichever shard") {
  Stage stage(ResumeGame(), OnShards(GENERATE(1, 2, 3)));
  Viewer& viewer = stage.Join(Link::Symmetric(150ms, 0, GENERATE(0ms, 30ms)));
  const ActorId pawn = viewer.client.Pawn();
  REQUIRE(*viewer.client.ExecuteAbility("Slow") == Verdict::kAccepted);
  viewer.client.SetInput(Toward(0));
  for (int changes = 1; changes <= 3; ++changes) {
    stage.Run(1s);
    ++viewer.link.port;
    AwaitResume(stage, viewer);
    const Pose before = stage.GetWorld().PoseOf(pawn);
    stage.Run(1s);
    CHECK(MetresBetween(before, stage.GetWorld().PoseOf(pawn)) > 3);
    CHECK(std::ssize(viewer.All<on::Reconnecting>()) == changes);
  }
  CHECK(viewer.client.Pawn() == pawn);
  CHECK(viewer.All<on::Spawned>().size() == 1);
  CHECK(viewer.All<on::Possessed>().empty());
  CHECK(*viewer.client.ExecuteAbility("Slow") == Verdict::kCooldown);
  CHECK_THAT(stage.log, Mentions("suspend true true") && Mentions("resume mine false") && !Mentions("leave"));
  CHECK(stage.GetServer().ClientCount() == 1);
}

TEST_CASE("After an outage the game is told exactly what changed") {
  Stage stage(ResumeGame(), OnShards(2));
  const ActorId stays = stage.Spawn(At(1), "Rock");
  const ActorId goes = stage.Spawn(At(2), "Rock");
  stage.Write(stays, "Name", "before");
  Viewer& viewer = stage.Join();
  viewer.client.SetInput(Toward(0));
  stage.Run(1s);
  viewer.log.clear();

  Cut(viewer);
  stage.Run(12s);
  const Pose stopped = stage.GetWorld().PoseOf(viewer.client.Pawn());
  CHECK(stage.GetServer().GetSeats().Suspended() == 1);
  CHECK(viewer.client.IsReconnecting());
  stage.GetWorld().Destroy(goes);
  stage.Run(5s);
  const ActorId comes = stage.Spawn(At(3), "Rock");
  REQUIRE(comes.slot == goes.slot);
  stage.Write(stays, "Name", "after");
  stage.Write(viewer.client.Pawn(), "Count", int64_t{7});
  stage.Run(10s);
  CHECK(stage.GetWorld().PoseOf(viewer.client.Pawn()) == stopped);
  viewer.client.SetInput({});
  Cut(viewer, false);
  AwaitResume(stage, viewer);

  CHECK(stage.Difference(viewer).empty());
  REQUIRE(viewer.All<on::Spawned>().size() == 1);
  CHECK(viewer.All<on::Spawned>()[0].actor == comes);
  REQUIRE(viewer.All<on::Destroyed>().size() == 1);
  CHECK(viewer.All<on::Destroyed>()[0].actor == goes);
  CHECK(viewer.All<on::PropertyChanged>().size() == 2);
  CHECK(viewer.All<on::LevelChanged>().size() == 1);
  CHECK(std::holds_alternative<on::Reconnecting>(viewer.log.front()));
  CHECK(std::holds_alternative<on::Resumed>(viewer.log.back()));
  CHECK(stage.GetServer().GetSeats().Suspended() == 0);
}

TEST_CASE("Calls and ability requests happen once, both ways, however often the connection is lost") {
  const uint64_t seed = GENERATE(1, 2, 3);
  Stage stage(ResumeGame(), OnShards(3, seed));
  Viewer& viewer = stage.Join(Link::Symmetric(120ms, 0.1, 20ms));
  Viewer& neighbour = stage.Join();
  const ActorId pawn = viewer.client.Pawn();
  Random random(seed);
  int64_t said = 0;
  int64_t told = 0;
  int64_t shouts = 0;
  for (int tenth = 0; tenth < 450; ++tenth) {
    said += viewer.Call(pawn, "Say", {said + 1}) ? 1 : 0;
    shouts += tenth % 5 == 0 && viewer.client.ExecuteAbility("Shout") ? 1 : 0;
    Tell(stage, pawn, ++told);
    if (random.Chance(0.06)) ++viewer.link.port;
    if (tenth == 100 || tenth == 220)
      (seed == 1 ? viewer.link.down : viewer.link.up).loss = tenth == 100 ? 1 : 0.1;
    stage.Run(100ms);
  }
  stage.Run(10s);

  CHECK(said > 250);
  CHECK(stage.GetServer().GetSeats().Resumes() > 3);
  CHECK(viewer.Read(pawn, "Count") == Value{said});
  CHECK(NumbersOf(viewer, "Said") == OneTo(said));
  CHECK(NumbersOf(neighbour, "Said") == OneTo(said));
  CHECK(NumbersOf(viewer, "Told") == OneTo(told));
  CHECK(std::ssize(viewer.All<on::AbilityJudged>()) == shouts);
  CHECK(AttributeOf(stage, pawn, "Mana") == static_cast<double>(1000 - shouts));
}

TEST_CASE("A suspended player is kept what its neighbours say, and is told how many calls were not kept") {
  Stage stage(ResumeGame());
  Viewer& viewer = stage.Join();
  Viewer& neighbour = stage.Join();
  stage.Run(1s);
  ++viewer.link.port;
  Cut(viewer);
  stage.Run(11s);
  REQUIRE(neighbour.Call(neighbour.client.Pawn(), "Say", {int64_t{1}}));
  stage.Run(1s);
  const ActorId passing = stage.GetWorld()
                              .Spawn(*stage.GetWorld().Game().FindType("Rock"), {},
                                     stage.GetWorld().OwnerOf(viewer.client.Pawn()))
                              .value();
  REQUIRE(stage.GetServer().GetSimulation().GetCalls().Send(passing, RpcId{}, {}));
  stage.GetWorld().Destroy(passing);
  constexpr int64_t kTold = KeptMessages::kMaxCount + 100;
  for (int64_t number = 1; number <= kTold; ++number) {
    Tell(stage, viewer.client.Pawn(), number);
    if (number % 10 == 0) stage.Step();
  }
  Cut(viewer, false);
  AwaitResume(stage, viewer, 10s);

  CHECK(NumbersOf(viewer, "Said") == OneTo(1));
  CHECK(NumbersOf(viewer, "Told") == OneTo(kTold - 102));
  CHECK(viewer.All<on::Resumed>().at(0).missed_calls == 103);
}

TEST_CASE("A player that stays away too long leaves, and its unconfirmed requests are reported as failed") {
  const int seconds = GENERATE(0, 4);
  Stage stage(WithGameKey(ResumeGame(), "ReconnectSeconds = " + std::to_string(seconds)), OverEnet());
  Viewer& viewer = stage.Join();
  stage.Run(1s);
  Cut(viewer);
  REQUIRE(viewer.Call(viewer.client.Pawn(), "Say", {int64_t{1}}));
  REQUIRE(viewer.client.ExecuteAbility("Shout"));
  stage.Run(9500ms + seconds * 1s);
  CHECK(stage.GetServer().ClientCount() == 1);
  CHECK(viewer.DisconnectedFor().empty());
  stage.Run(1s);

  CHECK(viewer.DisconnectedFor() == "timeout");
  CHECK(viewer.All<on::Reconnecting>().size() == (seconds > 0 ? 1 : 0));
  CHECK(viewer.All<on::CallRefused>().at(0).reason == RpcRefusal::kConnectionLost);
  CHECK(viewer.All<on::AbilityJudged>().at(0).verdict == Verdict::kConnectionLost);
  CHECK_THAT(stage.log, Mentions("leave timeout"));
  CHECK((stage.log.find("suspend") != std::string::npos) == (seconds > 0));
  CHECK(stage.GetServer().ClientCount() == 0);
  CHECK(stage.GetWorld().ActorCount() == 0);
}

TEST_CASE("A short outage ends on the old connection, and the scripts hear nothing of it") {
  Stage stage(ResumeGame(), OverEnet());
  Viewer& viewer = stage.Join(Link::Symmetric(100ms));
  Cut(viewer);
  stage.Run(1300ms);
  Cut(viewer, false);
  AwaitResume(stage, viewer);
  CHECK(viewer.All<on::Reconnecting>().size() == 1);
  CHECK(stage.log.empty());
  CHECK(stage.GetServer().GetSeats().Resumes() == 0);
}

TEST_CASE("Resuming works on a server that is full or draining") {
  HarnessOptions options = OverEnet();
  options.server.max_clients = 1;
  Stage stage(ResumeGame(), options);
  Viewer& viewer = stage.Join();
  Cut(viewer);
  stage.Run(12s);
  const bool drains = GENERATE(false, true);
  if (drains) stage.GetServer().Drain();
  const Viewer& stranger = stage.Connect();
  stage.Run(1s);
  CHECK(stranger.DisconnectedFor() == (drains ? "draining" : "server_full"));
  Cut(viewer, false);
  AwaitResume(stage, viewer);
}

TEST_CASE("A view's rules outlive its connection") {
  Stage stage(ResumeGame("function T:OnSuspend(client) client:PushOrigin(Vector(100, 0, 0)) end"),
              OnShards(2));
  const ActorId near = stage.Spawn(At(1), "Rock");
  const ActorId far = stage.Spawn(At(100), "Rock");
  Viewer& viewer = stage.Join();
  REQUIRE(viewer.client.ChangeRelevancy(relevancy::SetCaps{kProximityBased, Caps{1, 0}}));
  stage.Run(1s);
  REQUIRE(viewer.LevelOf(far) == "background");
  for (int changes = 0; changes < 2; ++changes) {
    ++viewer.link.port;
    AwaitResume(stage, viewer);
    CHECK(viewer.LevelOf(far) == "foreground");
    CHECK(viewer.LevelOf(near) == "background");
  }
}

TEST_CASE("A player whose address changed while it loaded its scene still joins") {
  Stage stage(ResumeGame(), OnShards(2));
  Viewer& viewer = stage.Connect(GoodLink(), {.enter_world = false});
  stage.RunUntil([&] { return viewer.client.State() == ClientState::kLoading; });
  viewer.player.frozen = true;
  stage.Run(60s);
  ++viewer.link.port;
  viewer.player.frozen = false;
  viewer.client.EnterWorld();
  stage.RunUntil([&] { return IsReady(viewer); }, 3s);
  CHECK(stage.log.empty());
}

TEST_CASE("A player that is kicked while it is away is told the text when it comes back") {
  Stage stage(ResumeGame("function T:OnSuspend(client) client:Kick('No idlers') end"), OverEnet());
  Viewer& viewer = stage.Join();
  Cut(viewer);
  stage.Run(25s);
  CHECK_THAT(stage.log, Mentions("leave kicked"));
  Cut(viewer, false);
  stage.Run(2s);
  CHECK(viewer.DisconnectedFor() == "kicked");
  CHECK(viewer.All<on::Disconnected>().at(0).text == "No idlers");
}

TEST_CASE("A stopping server has its suspended players leave") {
  Stage stage(ResumeGame(), OverEnet());
  Cut(stage.Join());
  stage.Run(11s);
  stage.GetHarness().Shards()[0]->Close(DisconnectReason::kShutdown);
  stage.GetServer().Stop();
  stage.RunUntil([&] { return stage.GetServer().HasStopped(); }, 1s);
  CHECK_THAT(stage.log, Mentions("leave shutdown"));
}

}  // namespace throng
