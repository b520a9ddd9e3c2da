// Whom a player steers, and how it is sent away.
#include "tests/support/moves.h"

namespace throng {
namespace {

// Anyone can have the Desk run the game script's Order for them.
GameFiles PlayersGame(const std::string& script) {
  return SmallGame(
      R"(
    Movement = {}
    Abilities = ["Wave"]
    Properties.Name = { Type = "string" }
    [Types.Horse]
    Movement.RunSpeed = 12
    Abilities = ["Neigh"]
    [Types.Drone]
    Movement.Mover = "Owner"
    [Types.Desk]
    Script = "desk.lua"
    Rpcs.Order = { Kind = "Server", Callers = "Anyone", Arguments = [{ Name = "What", Type = "string" }] }
    [Abilities]
    Wave.Montage = "Wave"
    Neigh.Cooldown = 5
    [Montages.Wave]
    Length = 2
  )",
      {{"game.lua",
        "function T:OnStart() Throng.Spawn('Desk') end function T:OnLeave(_, reason) print(reason) end " +
            script},
       {"desk.lua", "function T:Order(client, what) Throng.GetGame():Order(client, what) end"}});
}

constexpr const char* kPossesses = R"(
  function T:Order(client, what)
    client.first = client.first or client:GetPawn()
    if what == 'none' then return client:Possess(nil) end
    if what == 'first' then return client:Possess(client.first) end
    if what == 'destroy' then return client:GetPawn():Destroy() end
    client:Possess(Throng.Spawn(what, { Owner = client, Position = Vector(200, 0, 0), Yaw = 90 }))
  end
)";

void Order(Stage& stage, const Viewer& viewer, const std::string& what) {
  REQUIRE(viewer.Call(viewer.Find("Desk"), "Order", {what}));
  stage.Run(1s);
}

}  // namespace

TEST_CASE("The game chooses each player's pawn") {
  Stage stage(PlayersGame(R"(
    function T:ChoosePawn(client)
      if client:GetId() == 1 then return 'Horse' end
      if client:GetId() == 2 then return 'Player', { Position = Vector(7, 8, 0), Yaw = 90, Values = { Name = 'Ada' } } end
    end)"));
  const Viewer& rider = stage.Join();
  const Viewer& ada = stage.Join();
  const Viewer& usual = stage.Join();
  stage.Run(1s);
  CHECK(rider.TypeOf(rider.client.Pawn()).name == "Horse");
  CHECK(ada.client.GetPose(ada.client.Pawn()) == Pose{At(7, 8).position, FromDegrees(90)});
  CHECK(usual.Read(ada.client.Pawn(), "Name") == Value{"Ada"});
  CHECK(usual.TypeOf(usual.client.Pawn()).name == "Player");
  CHECK(stage.log.empty());
}

TEST_CASE("A wrong answer from ChoosePawn is logged, and lets no one in") {
  const auto [answer, complaint] =
      GENERATE(table<std::string, std::string>({{"'Ghost'", "no type \"Ghost\""},
                                                {"7", "must be the name of a type"},
                                                {"'Player', { Colour = 1 }", "no option \"Colour\""},
                                                {"'Player', { Values = { Age = 1 } }", "no property \"Age\""},
                                                {"error('oops')", "oops"}}));
  Stage stage(PlayersGame("function T:ChoosePawn() return " + answer + " end"));
  const Viewer& viewer = stage.Connect();
  stage.Run(1s);
  CHECK(viewer.DisconnectedFor() == "refused");
  CHECK_THAT(stage.log, Mentions(complaint) && Mentions("ChoosePawn"));
  CHECK(stage.GetWorld().ActorCount() == 1);
  CHECK(stage.GetServer().ClientCount() == 0);
}

TEST_CASE("A spectator has no actor, and sees from where the game put it") {
  Stage stage(PlayersGame(std::string(kPossesses) +
                          "function T:ChoosePawn() return false, { Position = Vector(50, 0, 0) } end"),
              WithCaps(1, 0));
  const ActorId near = stage.Spawn(At(51));
  Viewer& viewer = stage.Join();
  CHECK(!viewer.client.Pawn());
  CHECK(stage.GetWorld().ActorCount() == 2);
  CHECK(viewer.LevelOf(near) == "foreground");
  CHECK(ErrorOf(viewer.client.ExecuteAbility("Wave")) == "the client has no pawn");

  Order(stage, viewer, "Player");
  CHECK(viewer.All<on::Possessed>().at(0).pawn == viewer.client.Pawn());
  CHECK(*viewer.client.ExecuteAbility("Wave") == Verdict::kAccepted);
}

TEST_CASE("Inputs, prediction, abilities and the view follow a possession") {
  Stage stage(PlayersGame(kPossesses), WithCaps(1, 0));
  const ActorId by_horse = stage.Spawn(At(260));
  Viewer& viewer = stage.Join(FarLink());
  const ActorId first = viewer.client.Pawn();
  viewer.client.SetInput(Toward(0));
  REQUIRE(*viewer.client.ExecuteAbility("Wave") == Verdict::kAccepted);
  Order(stage, viewer, "Horse");
  const ActorId horse = viewer.client.Pawn();
  REQUIRE(viewer.TypeOf(horse).name == "Horse");
  stage.Run(2s);

  const Pose left_at = stage.GetWorld().PoseOf(first);
  const Pose before = stage.GetWorld().PoseOf(horse);
  const uint64_t corrections = viewer.client.Corrections();
  stage.Run(1s);
  CHECK(MetresBetween(before, stage.GetWorld().PoseOf(horse)) == Approx(12).margin(0.5));
  CHECK(stage.GetWorld().PoseOf(first) == left_at);
  CHECK(viewer.client.Corrections() == corrections);
  CHECK(viewer.client.GetPose(horse)->position.x > stage.GetWorld().PoseOf(horse).position.x);
  CHECK(viewer.LevelOf(by_horse) == "foreground");
  CHECK(*viewer.client.ExecuteAbility("Wave") == Verdict::kNotGranted);
  CHECK(*viewer.client.ExecuteAbility("Neigh") == Verdict::kAccepted);
  CHECK(StoryOf(viewer, first).back() == "completed");
  stage.Run(1s);

  Order(stage, viewer, "first");
  CHECK(viewer.client.Pawn() == first);
  CHECK(viewer.All<on::AbilityJudged>().back().verdict == Verdict::kAccepted);
  CHECK(stage.GetWorld().PoseOf(first) != left_at);
  CHECK(viewer.All<on::Possessed>().size() == 2);
}

TEST_CASE("A request that was made for the last pawn does not run on the next") {
  Stage stage(PlayersGame(kPossesses));
  Viewer& viewer = stage.Join(FarLink());
  REQUIRE(viewer.Call(viewer.Find("Desk"), "Order", {"Player"}));
  stage.Run(150ms);
  REQUIRE(*viewer.client.ExecuteAbility("Wave") == Verdict::kAccepted);
  stage.Run(1s);
  CHECK(viewer.All<on::AbilityJudged>().at(0).verdict == Verdict::kNotGranted);
  for (const ActorId actor : stage.GetWorld().Actors()) CHECK(!BodiesOf(stage).PlaybackOf(actor).IsLive());
}

TEST_CASE("A player can take over a pawn that its owner moves") {
  Stage stage(PlayersGame(kPossesses));
  Viewer& viewer = stage.Join();
  Order(stage, viewer, "Drone");
  CHECK(viewer.All<on::PawnPlaced>().at(0).pose == Pose{At(200).position, FromDegrees(90)});
  REQUIRE(viewer.client.SetPose(At(201)));
  stage.Run(1s);
  CHECK(stage.GetWorld().PoseOf(viewer.client.Pawn()) == At(201));
}

TEST_CASE("A player whose pawn is destroyed or taken away has none, and stays") {
  Stage stage(PlayersGame(kPossesses));
  Viewer& viewer = stage.Join();
  viewer.client.SetInput(Toward(0));
  Order(stage, viewer, GENERATE("destroy", "none"));
  CHECK(!viewer.client.Pawn());
  CHECK(!viewer.All<on::Possessed>().at(0).pawn);
  CHECK(ErrorOf(viewer.client.ExecuteAbility("Wave")) == "the client has no pawn");
  stage.Run(15s);
  CHECK(stage.Difference(viewer).empty());
}

TEST_CASE("A player possesses only its own actors") {
  Stage stage(PlayersGame("function T:OnJoin(client) client:Possess(Throng.Spawn('Horse')) end"));
  const Viewer& viewer = stage.Join();
  CHECK_THAT(stage.log, Mentions("can possess only its own actors"));
  CHECK(viewer.TypeOf(viewer.client.Pawn()).name == "Player");
}

TEST_CASE("A kick and a refusal bring the player their text, even through loss") {
  Stage stage(PlayersGame(R"(
    function T:CanJoin(client) return client:GetId() == 1, 'Members only: é' end
    function T:Order(client) print('ordered') client:Kick(('é'):rep(300)) end)"));
  Viewer& kicked = stage.Join();
  const Viewer& refused = stage.Connect(Link::Symmetric(100ms, 0.3));
  for (int calls = 0; calls < 2; ++calls) REQUIRE(kicked.Call(kicked.Find("Desk"), "Order", {""}));
  kicked.link.down.loss = 0.5;
  stage.Run(6s);

  CHECK(refused.DisconnectedFor() == "refused");
  CHECK(refused.All<on::Disconnected>().at(0).text == "Members only: é");
  CHECK(kicked.DisconnectedFor() == "kicked");
  CHECK(kicked.All<on::Disconnected>().at(0).text.size() == kMaxFarewellBytes);
  CHECK(stage.log == "game.lua:3: ordered\ngame.lua:1: kicked\n");
}

TEST_CASE("OnLeave says that a player left of its own accord") {
  Stage stage(PlayersGame(""));
  stage.Join().client.Leave();
  stage.Run(1s);
  CHECK(stage.log == "game.lua:1: left\n");
}

TEST_CASE("OnAttributeChanged says who caused the change") {
  Stage stage(MovesGame(
      {{"player.lua",
        "function T:OnAttributeChanged(name, _, source) if name == 'Health' then print(source and "
        "source:GetType()) end end"},
       {"game.lua", TakesOrders() + R"(
    function T:Burn(client) client:GetPawn():ApplyEffect('Burning', { Source = Throng.GetActors('Dummy')[1] }) end
    function T:Smite(client) client:GetPawn():SetAttributeBase('Health', 5, client:GetPawn()) end
    function T:Heal(client) client:GetPawn():SetAttributeBase('Health', 9) end)"}},
      "[Effects.Burning]\nDuration = 0.5\nPeriod = 0.5\nModifiers = [{ Attribute = 'Health', Add = -1 }]"));
  stage.Join();
  ExecuteOnServer(stage, SpawnDummy(stage, At(-1)), "Light");
  stage.Run(1s);
  for (const char* order : {"Burn", "Smite", "Heal"}) Order(stage, order);
  CHECK(ReplaceAll(stage.log, "player.lua:1: ", "") == "Dummy\nDummy\nPlayer\nnil\n");
}

TEST_CASE("GiveItem fills the slot that it is given, if that is empty") {
  CHECK_THAT(RunLua("local a = Throng.Spawn('Player') print(a:GiveItem('Axe', 3), a:GiveItem('Axe', 3), "
                    "a:GiveItem('Axe'), a:GetItem(3), pcall(a.GiveItem, a, 'Axe', 4))",
                    "Inventory.Slots = 3\n[Items.Axe]"),
             Mentions("3 false 1 Axe false"));
}

}  // namespace throng
