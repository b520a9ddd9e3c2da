#include "server/gameplay/queries.h"
#include "tests/support/levels.h"

namespace throng {
namespace {

// A yard with a gap in its east wall, and in it a terrace that stairs lead up to from the south.
std::string YardMesh() {
  ObjText yard;
  yard.Box({-10, -10.2, 0}, {10, -10, 3})
      .Box({-10, 10, 0}, {10, 10.2, 3})
      .Box({-10.2, -10, 0}, {-10, 10, 3})
      .Box({10, -10, 0}, {10.2, -0.5, 3})
      .Box({10, 0.5, 0}, {10.2, 10, 3});
  yard.Box({-9, 4, 2.2}, {0, 8, 2.4});
  for (int step = 0; step < 8; ++step) yard.Box({-8, 0.4 * step + 0.8, 0}, {-6, 4, 0.3 * (step + 1)});
  return yard.Text();
}

GameFiles YardGame(const std::string& script, const std::string& map = "") {
  return LevelGame(
      "Meshes = [{ File = 'm.obj' }]\n" + map,
      "Movement = {}\n[Types.Giant]\nMovement.Radius = 1\n[Types.Door]\nCollider.Boxes = [{ Size = [0.1, 1, "
      "3] }]",
      {{"game.lua",
        TakesOrders() +
            "local function walker(x, y) return Throng.Spawn('Player', { Position = Vector(x, y, 0) }) end " +
            script},
       {"player.lua", "function T:OnMoveEnd(arrived) print(arrived, self:IsMoving()) end"}},
      {{"m.obj", YardMesh()}});
}

Real3 PlaceOfFirstWalker(Stage& stage) { return PlaceOf(stage, ActorsOf(stage.GetWorld(), {}).front()); }

constexpr const char* kArrived = "true false";
constexpr const char* kGaveUp = "false false";

}  // namespace

TEST_CASE("MoveTo goes round walls, through a gap and up stairs, from near or far") {
  const std::string start = GENERATE("-12, 3", "-150, 70");
  Stage stage(YardGame("function T:OnStart() walker(" + start + "):MoveTo(Vector(-1, 6, 2.4)) end",
                       "Boxes = [{ Position = [-90, 45, 0], Size = [2, 12, 3] }, { Position = [8000, 8000, "
                       "0], Size = [1, 1, 1] }]"));
  stage.RunUntil([&] { return !stage.log.empty(); }, 60s);
  stage.Run(1s);
  CHECK(TakePrints(stage) == Lines{kArrived});
  CHECK(Length(PlaceOfFirstWalker(stage) - Real3{-1, 6, 2.4}) < 0.25);
}

TEST_CASE("FindPath gives the corners of a short way, for the size of a type, or nil") {
  Stage stage(YardGame(R"(function T:OnStart()
    local path = Throng.FindPath(Vector(0, -5, 0), Vector(14, -5, 0))
    local length = 0
    for i = 2, #path do
      length = length + path[i]:DistanceTo(path[i - 1])
      assert(not Throng.Raycast(path[i - 1] + Vector(0, 0, 1), path[i] + Vector(0, 0, 1), { Radius = 0.2 }))
    end
    print(length > 17 and length < 18.5, path[1] == Vector(0, -5, 0), path[#path]:DistanceTo(Vector(14, -5, 0)) < 0.1)
    print(#Throng.FindPath(Vector(500, 0, 0), Vector(900, 0, 0)), #Throng.FindPath(Vector(-5, -5, 0), Vector(5, -5, 0)))
    print(Throng.FindPath(Vector(0, -5, 0), Vector(14, -5, 0), { Type = 'Giant' }), Throng.FindPath(Vector(), Vector(0, 0, 50)))
  end)"));
  CHECK(TakePrints(stage) == Lines{"true true true", "2 2", "nil nil"});
}

TEST_CASE("A closed door ends a move, and an open one lets it through") {
  Stage stage(YardGame(
      R"(function T:OnStart() self.walker = walker(0, 0) self.door = Throng.Spawn('Door', { Position = Vector(10.1, 0, 0) }) end
    function T:Go() self.walker:MoveTo(Vector(14, 0, 0)) end
    function T:Off() self.door:SetColliderEnabled(false) self:Go() end
    function T:Raise() self.door:MoveAlong({ { Position = Vector(10.1, 0, 3), Seconds = 1 } }) self:Go() end
    function T:Shut() self.door:Teleport(Vector(10.1, 0, 0)) self.door:SetColliderEnabled(true) print(Throng.FindPath(Vector(), Vector(14, 0, 0))) end
    function T:Back() self.walker:MoveTo(Vector()) end)"));
  stage.Join();
  Order(stage, "Go");
  CHECK(TakePrints(stage) == Lines{kGaveUp});
  Order(stage, GENERATE("Off", "Raise"), 5s);
  CHECK(TakePrints(stage) == Lines{kArrived});
  Order(stage, "Back", 200ms);
  Order(stage, "Shut", 2s);
  CHECK(TakePrints(stage) == Lines{"nil", "false false"});
  CHECK(PlaceOfFirstWalker(stage).x > 10.2);
}

TEST_CASE("MoveTo follows an actor that runs, and fails if that is destroyed") {
  Stage stage(YardGame(
      R"(function T:OnStart() self.hunter = walker(0, 0) self.prey = walker(14, 0) self.prey:SetMoveInput(Vector(0, 0.5, 0)) self.hunter:MoveTo(self.prey) end
    function T:Again() self.hunter:MoveTo(self.prey) self.prey:Destroy() end)"));
  stage.RunUntil([&] { return !stage.log.empty(); });
  CHECK(TakePrints(stage) == Lines{kArrived});
  CHECK(Length(PlaceOfFirstWalker(stage) - PlaceOf(stage, stage.GetWorld().Actors().back())) < 1);
  Order(stage, "Again");
  CHECK(TakePrints(stage) == Lines{kGaveUp});
}

TEST_CASE(
    "An order that is given again on every tick arrives as soon, and one that is stopped calls no hook") {
  Stage stage(YardGame(
      R"(function T:OnStart() self.walker = walker(14, 5) self.timer = Throng.Every(0.03, function() self.walker:MoveTo(Vector(0, -5, 0)) end) end
    function T:Stop() self.timer:Cancel() self.walker:MoveTo(Vector(0, 0, 0)) self.walker:StopMoving() end)"));
  stage.RunUntil([&] { return !stage.log.empty(); }, 5s);
  stage.log.clear();
  Order(stage, "Stop", 2s);
  CHECK(stage.log.empty());
  CHECK(Length(PlaceOfFirstWalker(stage) - Real3{0, -5}) < 0.3);
}

TEST_CASE("A map that is loaded later is in the navmesh, with or without the ground") {
  GameFiles files =
      YardGame("function T:Load() Throng.LoadMap('N') walker(-5, -5):MoveTo(Vector(5, -5, 0)) end",
               "Boxes = [{ Position = [0, 0, -1], Size = [20, 20, 1] }]\n[Maps.N]\nBoxes = [{ Position = [0, "
               "-6, 0], Size = [1, 8, 3] }]");
  Stage stage(WithGameKey(files, GENERATE("", "Ground = false")));
  stage.Join();
  Order(stage, "Load", 5s);
  CHECK(TakePrints(stage) == Lines{kArrived});
}

TEST_CASE("MoveTo crosses a heightfield by its pass, and not under it") {
  Stage stage(
      LevelGame("Heightfield = { Origin = [4, -40, 0], CellSize = 4, Heights = [" +
                    ReplaceAll("xxxxxxxxxxxx[0, 1, 0], [0, 1, 0],xxxxxxx", "x", "[0, 9, 0],") + "] }",
                "Movement = {}",
                {{"game.lua", "function T:OnStart() Throng.Spawn('Player'):MoveTo(Vector(16, 0, 0)) end"},
                 {"player.lua", "function T:OnMoveEnd(arrived) print(arrived, self:IsMoving()) end"}}));
  stage.Run(8s);
  CHECK(TakePrints(stage) == Lines{kArrived});
}

TEST_CASE("Many searches at once take turns, and all arrive") {
  Stage stage(
      YardGame("function T:OnStart() for i = 1, 500 do local w = Throng.Spawn('Player', { Position = "
               "Vector(-12, i / 100, 0) }) w:MoveTo(Vector(-1, 6, 2.4)) end end"));
  const auto count = [&](const auto& holds) {
    return std::ranges::count_if(stage.GetWorld().Actors(), holds);
  };
  stage.Run(DurationOfFrames(2));
  CHECK(IsBetween(count([&](ActorId actor) { return BodiesOf(stage).Of(actor).motion.velocity != Vec3{}; }),
                  20, 400));
  stage.Run(25s);
  CHECK(count([&](ActorId actor) { return Length(PlaceOf(stage, actor) - Real3{-1, 6, 2.4}) < 0.3; }) == 500);
}

TEST_CASE("A level that is too large for paths is refused at the start, unless no script asks for one") {
  const std::string map = "Boxes = [{ Size = [9000, 9000, 1] }]";
  CHECK_THAT(StartError(LevelGame(map, "Movement = {}",
                                  {{"player.lua", "function T:Go() self:MoveTo(Vector()) end"}})),
             Mentions("the level is too large for paths"));
  CHECK(StartError(LevelGame(map)) == "(no error)");
}

}  // namespace throng
