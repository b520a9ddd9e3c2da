#include "tests/support/games.h"

namespace throng {
namespace {

constexpr const char* kTellsItsLife = R"(
  function T:OnBeginPlay() print("begin", self:GetType()) end
  function T:OnEndPlay(reason) print("end", self:GetType(), reason, self:GetOwner()) end;)";

// The log without its files and lines.
Lines Printed(Stage& stage) {
  Lines lines;
  std::istringstream log(std::exchange(stage.log, ""));
  for (std::string line; std::getline(log, line);) lines.push_back(line.substr(line.find(": ") + 2));
  return lines;
}

GameFiles KnightGame(const std::string& knight_script, const std::string& start) {
  return SmallGame(R"(
    Components = ["Health"]
    [Types.Knight]
    Script = "knight.lua"
    Properties.Rank = { Type = "int", Default = 1 }
    Components = { Health = "Health", Weapon = ["Sword", "Bow"] }
    [Components.Health]
    Script = "health.lua"
    Properties.Points = { Type = "int", Min = 0, Max = 99, Default = 50, Level = "Midground", Writer = "Owner" }
    Properties.Diary = { Type = "string" }
    Rpcs = { Heal = { Kind = "Server" }, Healed = { Kind = "Multicast" } }
    [Components.Sword]
    [Components.Bow]
    Script = "bow.lua"
    Properties.Arrows = { Type = "int", Default = 3 })",
                   {{"game.lua", "function T:OnStart() " + start + " end"},
                    {"knight.lua", knight_script},
                    {"bow.lua", kTellsItsLife},
                    {"health.lua", "function T:Heal() self.Points = self.Points + 1 self:Healed() end"}});
}

}  // namespace

TEST_CASE("An actor spawned for an RPC's caller is that client's and goes when the client does") {
  Stage stage(
      SmallGame(
          "Rpcs.Adopt = { Kind = 'Server' }\n[Types.Pet]\nScript = 'pet.lua'\nProperties.Name = { Type = "
          "'string', Writer = 'Owner' }",
          {{"game.lua", R"(function T:OnJoin(client) print("join", client, client:GetPawn():GetType()) end
         function T:OnLeave(client) print("leave", #client:GetActors()) self.gone = client
           Throng.After(0, function() print(client:IsConnected(), pcall(Throng.Spawn, "Pet", { Owner = client })) end) end)"},
           {"player.lua", std::string(kTellsItsLife) + "function T:Adopt(caller) Throng.Spawn('Pet', { Owner "
                                                       "= caller, Position = {900, 0, 0} }) end"},
           {"pet.lua", kTellsItsLife}}),
      WithCaps(0, 0));
  const Viewer& owner = stage.Join();
  CHECK(Printed(stage) == Lines{"begin Player", "join Client 1 Player"});
  const Viewer& other = stage.Join();
  REQUIRE(owner.Call(owner.client.Pawn(), "Adopt"));
  stage.Run(300ms);
  const ActorId pet = owner.Find("Pet");
  CHECK(owner.LevelOf(pet) == "foreground");
  CHECK(owner.Write(pet, "Name", "Rex"));
  CHECK(ErrorOf(other.Write(pet, "Name", "Mine")) == "this client does not own the actor");

  stage.log.clear();
  owner.client.Leave();
  stage.Run(500ms);
  CHECK(Printed(stage) == Lines{"leave 2", "end Player owner_left Client 1", "end Pet owner_left Client 1",
                                "false false game.lua:3: the owner has left"});
  CHECK(other.LevelOf(pet) == "absent");
}

TEST_CASE("A map places startup actors and a sub-map's actors come and go with it") {
  GameFiles files = SmallGame(R"(
    Rpcs.Toggle = { Kind = "Server" }
    [Types.Tree]
    Script = "tree.lua"
    Properties.Age = { Type = "int" }
    [Types.Bat]
    Script = "tree.lua"
    [[Maps.Wood.Actors]]
    Type = "Tree"
    Position = [1, 2.5, 3]
    Yaw = 90
    Values.Age = 7
    [Maps.Cave]
    Actors = [{ Type = "Bat" }, { Type = "Bat" }])",
                              {{"tree.lua", kTellsItsLife}, {"player.lua", R"(function T:Toggle()
         if Throng.IsMapLoaded("Cave") then return Throng.UnloadMap("Cave") end
         Throng.LoadMap("Cave")[1]:Destroy()
         print(pcall(Throng.LoadMap, "Cave"))
       end)"}});
  files["game.toml"] = ReplaceAll(files["game.toml"], "[Game]", "[Game]\nMaps = ['Wood']");
  Stage stage(files);
  const Viewer& viewer = stage.Join(BadLink());
  const ActorId tree = viewer.Find("Tree");
  CHECK(viewer.client.Find(tree)->pose == Pose{At(1, 2.5, 3).position, FromDegrees(90)});
  CHECK(viewer.Read(tree, "Age") == Value{int64_t{7}});
  CHECK(Printed(stage) == Lines{"begin Tree"});

  for (int round = 0; round < 2; ++round) {
    REQUIRE(viewer.Call(viewer.client.Pawn(), "Toggle"));
    stage.Run(2s);
    CHECK(Printed(stage) == Lines{"begin Bat", "begin Bat", "end Bat destroyed nil",
                                  "false player.lua:4: the map Cave is already loaded"});
    CHECK(viewer.LevelOf(viewer.Find("Bat")) == "foreground");
    REQUIRE(viewer.Call(viewer.client.Pawn(), "Toggle"));
    stage.Run(2s);
    CHECK(Printed(stage) == Lines{"end Bat map_unloaded nil"});
    CHECK_FALSE(viewer.Find("Bat"));
  }
  CHECK(stage.Difference(viewer) == "");
}

TEST_CASE("A component's properties and RPCs share its actor's owner and level") {
  Stage stage(
      KnightGame("",
                 "Throng.Spawn('Knight', { Position = {9, 0, 0}, Values = { Health = { Points = 9 } } })"),
      WithCaps(0, 5));
  const Viewer& owner = stage.Join();
  const Viewer& other = stage.Join();
  const ActorId pawn = owner.client.Pawn();
  REQUIRE(owner.Write(pawn, "Health.Points", int64_t{20}));
  REQUIRE(owner.Call(pawn, "Health.Heal"));
  CHECK_FALSE(other.Call(pawn, "Health.Heal"));
  stage.Run(500ms);
  CHECK(other.Read(pawn, "Health.Points") == Value{int64_t{21}});
  CHECK_FALSE(other.Read(pawn, "Health.Diary"));
  CHECK(other.Read(other.Find("Knight"), "Health.Points") == Value{int64_t{9}});
  CHECK(owner.Calls() == Lines{"Health.Healed()"});
  CHECK(other.Calls().empty());
}

TEST_CASE("A hook chooses a component's type from the spawn values just before begin-play") {
  Stage stage(KnightGame(std::string(kTellsItsLife) +
                             "function T:ChooseComponents(values) print('choose', values.Rank) if "
                             "values.Rank > 1 then return { Weapon = 'Bow' } end end",
                         R"(Throng.Spawn("Knight"):Destroy()
    Throng.Spawn("Knight", { Values = { Rank = 2 } }):Destroy()
    local archer = Throng.Spawn("Knight", { Values = { Rank = 3, Weapon = { Arrows = 8 } } })
    print(archer.Weapon:GetActor() == archer, archer.Weapon, archer.Weapon.Arrows))"));
  CHECK(Printed(stage) == Lines{"choose 1", "begin Knight", "end Knight destroyed nil", "choose 2",
                                "begin Bow", "begin Knight", "end Knight destroyed nil",
                                "end Bow destroyed nil", "choose 3", "begin Bow", "begin Knight",
                                "true Knight 65538.Weapon 8"});
  const Viewer& viewer = stage.Join();
  const ActorId archer = viewer.Find("Knight");
  CHECK(viewer.TypeOf(archer).components == std::vector<Component>{{"Health", "Health"}, {"Weapon", "Bow"}});
  CHECK(viewer.Read(archer, "Weapon.Arrows") == Value{int64_t{8}});
}

TEST_CASE("A choice that the type does not list is an error and so is adding a component later") {
  CHECK(Stage(KnightGame("function T:ChooseComponents() return { Weapon = 'Health' } end",
                         "print(Throng.Spawn('Knight').Weapon:GetType())"))
            .log ==
        "knight.lua: Knight does not list \"Health\" for Weapon (in ChooseComponents)\ngame.lua:1: Sword\n");
  for (const std::string late : {":AddComponent('Bow')", ".Weapon = 'Bow'"})
    CHECK_THAT(Stage(KnightGame("", "Throng.Spawn('Knight')" + late)).log,
               Mentions("game.lua:1: the components of an actor are fixed"));
}

TEST_CASE("A script may destroy an actor from that actor's own hooks and a joining client's pawn too") {
  Stage stage(
      SmallGame("Properties.Name = { Type = 'string' }\nRpcs.Bye = { Kind = 'Client' }", {{"player.lua", R"(
    function T:OnBeginPlay() self.Name = "x" self:Bye() self:Destroy() end
    function T:OnEndPlay() self:Destroy() print("once") end
    function T:OnTick() print("never") end)"}}));
  const Viewer& viewer = stage.Join();
  stage.Run(500ms);
  CHECK(Printed(stage) == Lines{"once"});
  CHECK(stage.Difference(viewer) == "");
}

}  // namespace throng
