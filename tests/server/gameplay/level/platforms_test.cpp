#include "tests/support/levels.h"

namespace throng {
namespace {

GameFiles PlatformGame(const std::string& actor, const std::string& script = "",
                       const std::string& movement = "{}", const std::string& map = "") {
  return LevelGame(
      "Actors = [{ Type = 'Slab', " + actor + " }]\n" + map,
      "Movement = " + movement +
          "\n[Types.Crate]\nMovement = {}\n[Types.Slab]\nScript = 'slab.lua'\nCollider.Boxes = [{ Size = [4, "
          "4, 0.2] }]\n"
          "[Types.Door]\nCollider.Boxes = [{ Size = [0.2, 4, 3] }]",
      {{"game.lua", TakesOrders() + "local function slab() return Throng.GetActors('Slab')[1] end " + script},
       {"slab.lua", "function T:OnMoveEnd(arrived) print('arrived', arrived) end"}});
}

constexpr const char* kRound =
    "Path = [{ Seconds = 1 }, { Position = [0, 0, 6], Seconds = 2 }, { Position = [9, 3, 6], Yaw = 120, "
    "Seconds = 2 }, { Position = [0, 0, 0], Yaw = 0, Seconds = 1.5 }], Loop = true";

}  // namespace

TEST_CASE("A platform carries pawns and sleeping actors up, across and round, with no correction") {
  const bool is_owner_moved = GENERATE(false, true);
  Stage stage(PlatformGame(kRound, "", is_owner_moved ? "{ Mover = 'Owner' }" : "{}"));
  const ActorId crate = SpawnAs(stage, "Crate", At(1, 1, 0.2));
  const Viewer& rider = stage.Join(FarLink(0, 10ms));
  const ActorId pawn = rider.client.Pawn();
  const ActorId slab = rider.Find("Slab");
  stage.RunUntil([&] { return stage.GetWorld().Now().value == 400; });
  SimulationOf(stage).Teleport(pawn, At(-1, 0, 0.2));
  stage.Run(750ms);
  const uint64_t corrections = rider.client.Corrections();
  const uint64_t refusals = SimulationOf(stage).Refused().poses;

  double highest = 0;
  for (int frame = 0; frame < 900; ++frame) {
    stage.Step();
    const Placement drawn(rider.client.GetPose(slab).value());
    const auto offset_of = [&](ActorId actor) {
      return drawn.ToLocal(ToReal(rider.client.GetPose(actor).value().position)) * ToMetres(1);
    };
    CAPTURE(frame, is_owner_moved);

    REQUIRE(Length(offset_of(pawn) - Real3{-1, 0, 0.2}) < 0.03);
    REQUIRE(Length(offset_of(crate) - Real3{1, 1, 0.2}) < 0.06);
    highest = std::max(highest, PlaceOf(stage, pawn).z);
  }
  CHECK(highest == Approx(6.2));
  CHECK(SimulationOf(stage).Refused().poses == refusals);
  CHECK(rider.client.Corrections() == corrections);
}

TEST_CASE("A rider that walks and jumps on a lift over a lossy link is seldom corrected") {
  Stage stage(PlatformGame("Path = [{ Seconds = 3 }, { Position = [0, 0, 60], Seconds = 30 }]"));
  const Viewer& rider = stage.Join(FarLink(0.05, 20ms));
  stage.Run(4s);
  const uint64_t corrections = rider.client.Corrections();
  for (int turn = 0; turn < 80; ++turn) {
    MoveInput input = Toward(180 * (turn % 2), 0.3);
    input.jump = turn % 8 == 0;
    rider.client.SetInput(input);
    stage.Run(250ms);
  }
  CHECK(PlaceOf(stage, rider.client.Pawn()).z > 40);
  CHECK(rider.client.Corrections() - corrections <= 2);
}

TEST_CASE("A door stops a pawn until it is switched off or slides away, and corrects nobody who is far") {
  Stage stage(PlatformGame(
      "Position = [0, 50, 0]",
      "function T:OnStart() self.door = Throng.Spawn('Door', { Position = Vector(3, 0, 0) }) end "
      "function T:Off() self.door:SetColliderEnabled(false) end function T:Slide() self.door:MoveAlong({ { "
      "Position = Vector(3, 5, 0), Seconds = 0.3 } }) end function T:Destroy() self.door:Destroy() end"));
  const Viewer& near = stage.Join(FarLink());
  const Viewer& far = stage.Join(FarLink());
  far.client.SetInput(Toward(180));
  near.client.SetInput(Toward(0));
  stage.Run(3s);
  CHECK(PlaceOf(stage, near.client.Pawn()).x == Approx(2.55).margin(0.01));
  CHECK(near.client.Raycast(At(0, 0, 1).position, At(9, 0, 1).position).value().actor == near.Find("Door"));
  CHECK(near.client.Corrections() == 0);

  Order(stage, GENERATE("Off", "Slide", "Destroy"), 2s);
  CHECK(PlaceOf(stage, near.client.Pawn()).x > 8);
  CHECK_FALSE(near.client.Raycast(At(0, 0, 1).position, At(9, 0, 1).position));
  CHECK(far.client.Corrections() == 0);
  CHECK(stage.log.empty());
}

TEST_CASE("A client that joins or resumes has each collider as it is") {
  Stage stage(PlatformGame(
      "Position = [9, 0, 0]",
      "function T:Rise() slab():MoveAlong({ { Position = Vector(9, 0, 5), Seconds = 0.5 } }) end"));
  const Viewer& away = stage.Join();
  stage.Run(1s);
  away.link.down.loss = away.link.up.loss = 1;
  stage.Run(12s);
  Order(stage, "Rise");
  CHECK(TakePrints(stage) == Lines{"arrived true"});
  away.link.down.loss = away.link.up.loss = 0;
  const Viewer& late = stage.Join();
  stage.Run(5s);
  REQUIRE(away.All<on::Resumed>().size() == 1);
  for (const Viewer* viewer : {&away, &late})
    CHECK(viewer->client.Raycast(At(9, 0, 9).position, At(9).position).value().distance ==
          Approx(FromMetres(3.8)));
}

TEST_CASE("An actor that sleeps on a collider falls when that goes") {
  Stage stage(
      PlatformGame("Position = [0, 0, 3]",
                   "function T:Off() slab():SetColliderEnabled(false) end function T:Move() "
                   "slab():SetPosition(Vector(50, 0, 3)) end function T:Destroy() slab():Destroy() end"));
  const ActorId crate = SpawnAs(stage, "Crate", At(0, 0, 4));
  stage.Run(2s);
  CHECK(PlaceOf(stage, crate).z == Approx(3.2));
  Order(stage, GENERATE("Off", "Move", "Destroy"), 2s);
  CHECK(PlaceOf(stage, crate).z == 0);
}

TEST_CASE("A collider pushes an actor aside, but never through a wall or the ground") {
  Stage stage(PlatformGame("Position = [0, 20, 3], Path = [{ Position = [0, 20, -1], Seconds = 2 }]",
                           "function T:OnStart() Throng.Spawn('Door'):MoveAlong({ { Position = Vector(9, 0, "
                           "0), Seconds = 3 } }) end",
                           "{}", "Boxes = [{ Position = [5, 0, 0], Size = [0.1, 9, 9] }]"));
  const ActorId pushed = SpawnAs(stage, "Crate", At(1));
  const ActorId pressed = SpawnAs(stage, "Crate", At(0, 20));
  stage.Run(1s);
  CHECK(PlaceOf(stage, pushed).x == Approx(3.45).margin(0.1));
  stage.Run(3s);
  CHECK(PlaceOf(stage, pushed).x < 4.61);
  CHECK(PlaceOf(stage, pressed).z == 0);
}

TEST_CASE("A script is told what is wrong with a path") {
  const auto [call, cause] = GENERATE(table<std::string, std::string>(
      {{"s:MoveAlong({})", "a path is a list of waypoints"},
       {"s:MoveAlong({ Vector() })", "a waypoint is a table"},
       {"s:MoveAlong({ { Yaw = 9 } })", "a waypoint's Seconds must be a number"},
       {"s:MoveAlong({ { Position = Vector(99, 0, 0), Seconds = 0 } })", "at most 1000 m/s"},
       {"s:MoveAlong({ { Yaw = 9, Seconds = 1 } }, { Loop = true })", "must end where it begins"},
       {"s:AttachTo(Throng.Spawn('Player'))", "cannot be attached"},
       {"Throng.Spawn('Player'):SetColliderEnabled(true)", "Player has no Collider"},
       {"for _ = 1, 4096 do Throng.Spawn('S') end", "at most 4096 colliders"}}));
  CHECK_THAT(
      RunLua("local s = Throng.Spawn('S') " + call, "[Types.S]\nCollider.Boxes = [{ Size = [1, 1, 1] }]"),
      Mentions(cause));
}

}  // namespace throng
