#include "server/base/text_file.h"
#include "server/gameplay/queries.h"
#include "tests/support/games.h"

namespace throng {
namespace {

constexpr const char* kManyTypes = R"([Types.Player.Properties]
  Aim = { Type = "float", Min = 0, Max = 1, Step = 0.25 }
  Head = { Type = "rotation" }
  Friend = { Type = "actor" }
  Party = { Type = "array", MaxLength = 3, Of = { Type = "actor" } }
  Stats = { Type = "struct", Fields = { Kills = { Type = "int" }, Best = { Type = "array", MaxLength = 3, Of = { Type = "int" } } } }
  Bag = { Type = "array", MaxLength = 4, Of = { Type = "struct", Fields = { Item = { Type = "string" }, Count = { Type = "int", Min = 0, Max = 9 } } } }
  [Types.Rock]
  [Groups.Few]
  NumInForeground = 0
  NumInMidground = 1)";

// The script has `p`, a new Player.
std::string WithPlayer(const std::string& body) {
  return RunLua("local p = Throng.Spawn('Player') " + body, kManyTypes);
}

}  // namespace

TEST_CASE("A script changes one field or element of a property in place and clients follow") {
  Stage stage(SmallGame(kManyTypes, {{"player.lua", R"(function T:OnBeginPlay()
    self.Aim = 0.3
    self.Head = { 90, 45, 0 }
    self.Stats.Kills = self.Stats.Kills + 2
    local best = self.Stats.Best
    table.insert(best, 5) table.insert(best, 1, 7)
    for _, item in ipairs({ "pear", "axe", "rope" }) do table.insert(self.Bag, { Item = item }) end
    table.sort(self.Bag, function(a, b) return a.Item < b.Item end)
    local taken = table.remove(self.Bag, 1)
    self.Bag[2].Count = 3
    local fields = ""
    for name, value in pairs(self.Bag[2]) do fields = fields .. name .. value end
    print(self.Aim, self.Head.Pitch, #best, best[1], taken.Item, #self.Bag, self.Bag[3], fields)
  end)"}}));
  const Viewer& viewer = stage.Join();
  CHECK(stage.log == "player.lua:13: 0.25 45.0 2 7 axe 2 nil Count3Itemrope\n");
  const auto shown = [&](const char* property) {
    return (std::ostringstream() << *viewer.Read(viewer.client.Pawn(), property)).str();
  };
  CHECK(shown("Stats") == "{Kills=2, Best=[7, 5]}");
  CHECK(shown("Bag") == "[{Item=pear, Count=0}, {Item=rope, Count=3}]");
}

TEST_CASE(
    "An actor is one object with fields of its own and a reference to it reads as gone once it is "
    "destroyed") {
  CHECK(WithPlayer(R"(local rock = Throng.Spawn("Rock")
    rock.weight = 5
    p.Friend = rock
    p.Party = { rock, p }
    print(p.Friend == rock, p.Friend.weight, rock.Aim, rock:GetOwner())
    rock:Destroy()
    print(p.Friend, p.Party[1], p.Party[2] == p, rock:IsValid(), rock.weight)
    p.Party = p.Party
    rock:GetPosition())") ==
        "game.lua:5: true 5 nil nil\ngame.lua:7: nil false true false 5\ngame.lua:9: this Rock is destroyed "
        "(in OnStart)\n");
}

TEST_CASE("An array in a variable follows its elements when two properties swap theirs") {
  CHECK(
      WithPlayer(R"(local q = Throng.Spawn("Player", { Values = { Bag = { { Count = 1 }, { Count = 2 } } } })
    local bag = p.Bag
    table.insert(bag, { Count = 9 })
    p.Bag, q.Bag = q.Bag, p.Bag
    bag[1].Count = 0
    table.insert(bag, {})
    print(#p.Bag, #q.Bag, q.Bag[1].Count, #bag, bag[1].Count, table.remove(p.Stats.Best), table.remove(p.Party)))") ==
      "game.lua:7: 2 2 0 2 0 nil nil\n");
}

TEST_CASE("A script's mistake names its cause") {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"p.Aym = 1", "Player has no property \"Aym\"; a script's own fields start with a small letter"},
      {"p.Aim = 2", "Aim must be a number from 0 to 1"},
      {"p.Stats.Kils = 1", "Stats has no field \"Kils\""},
      {"p.Bag[2] = {}", "this array has 0 elements"},
      {"p.Bag = { { Count = 10 } }", "Bag[].Count must be a whole number from 0 to 9"},
      {"p.Party = { p, nil, p }", "a table must be a list without gaps"},
      {"local t = {} t[1] = t p.Bag = t", "the table nests too deeply"},
      {"p.Aim = print", "this function is not a value that can be sent"},
      {"p:GetPosition().X = 1", "a Vector never changes"},
      {"print(Vector().x)", "a Vector has X, Y and Z, and no \"x\""},
      {"p:SetGroup('Many')", "the game has no group \"Many\""},
      {"p:After(1, 'Nothing')", "a timer takes a function"},
      {"Throng.Spawn('Roc')", "the game has no type \"Roc\""},
      {"Throng.Spawn('Rock', { position = {} })",
       "there is no option \"position\"; the options are Position, Yaw, Owner, Values"},
      {"Throng.Spawn('Rock', { Owner = p })", "Owner must be a Client"},
      {"Throng.Spawn('Rock', { Values = { Aim = 1 } })", "Rock has no property \"Aim\""},
      {"Throng.LoadMap('Moon')", "the game has no map \"Moon\""},
      {"print(Throng.Settings.Speed)", "the game declares no setting \"Speed\""}};
  for (const auto& [body, cause] : mistakes) CHECK_THAT(WithPlayer(body), Mentions("game.lua:1: " + cause));
}

TEST_CASE(
    "NaN or infinity or a position outside the world from a script is refused and counted and never "
    "relayed") {
  const std::string bad = GENERATE("0/0", "math.huge", "-1e300");
  const Lines uses{"self.Aim = bad",
                   "self.Head = {0, bad, 0}",
                   "self:SetPosition(Vector(bad))",
                   "self:Teleport({0, 0, bad})",
                   "self:Teleport({100001, 0, 0})",
                   "self:Teleport({1, 1, 1}, bad)",
                   "self:SetYaw(bad)",
                   "Throng.Spawn('Rock', { Position = {bad, 0, 0} })",
                   "self:GetOwner():PushOrigin({bad, 0, 0})",
                   "self:After(bad, print)",
                   "self:SetPriority(bad)",
                   "Throng.FindInCone({0, 0, 0}, {bad, 0, 0}, 1, 1)"};
  std::string script = "local bad = " + bad + " function T:OnBeginPlay()";
  for (const std::string& use : uses) script += " self:After(0, function() " + use + " end)";
  Stage stage(SmallGame(kManyTypes, {{"player.lua", script + " end"}}));
  const Viewer& viewer = stage.Join();
  stage.Run(500ms);
  CHECK(stage.GetServer().Scripts().Failures() == uses.size());
  CHECK(viewer.client.Find(viewer.client.Pawn())->pose == Pose{});
  CHECK(viewer.All<on::PropertyChanged>().empty());
  CHECK(viewer.All<on::Spawned>().size() == 1);
}

TEST_CASE("Timers fire on their tick and in order until they are cancelled or their actor is gone") {
  Stage stage(SmallGame(
      "",
      {{"game.lua",
        R"(local function note(what) return function() print(what, math.floor(Throng.GetTime() * 30 + 0.5)) end end
    function T:OnStart()
      local doomed = Throng.Spawn("Player")
      doomed:Every(0.2, note("actor"))
      local every = Throng.Every(0.1, note("every"))
      Throng.After(0.25, function() every:Cancel() doomed:Destroy() end)
      Throng.After(0, note("soon"))
      Throng.After(0.1, note("never")):Cancel()
    end)"}}));
  stage.Run(1s);
  CHECK(ReplaceAll(stage.log, "game.lua:1: ", "") == "soon 1\nevery 3\nactor 6\nevery 6\n");
}

TEST_CASE("Queries by radius and cone and nearest see this tick's spawns and moves and come nearest first") {
  CHECK(WithPlayer(R"(local function xs(actors)
      local text = "" for _, actor in ipairs(actors) do text = text .. math.floor(actor:GetPosition().X) .. ";" end return text
    end
    local origin = Vector()
    local far = Throng.Spawn("Rock", { Position = {5000, 0, 0} })
    for _, at in ipairs({ {3, 0, 0}, {-2, 0, 0}, {4, 5, 0}, {9, 1, 0} }) do Throng.Spawn("Rock", { Position = at }) end
    print(xs(Throng.FindInRadius(origin, 3)), xs(Throng.FindInRadius(origin, 99, { Type = "Rock", Limit = 3 })),
      xs(Throng.FindInCone(origin, p:GetForward(), 45, 10, { Except = p })), xs({ Throng.FindNearest({4000, 0, 0}) }),
      Throng.FindNearest(origin, { Except = p, Radius = 1 }), #Throng.GetActors("Rock"), far:SetPosition({1, 0, 0}) or xs(Throng.FindInRadius(origin, 2))))") ==
        "game.lua:7: 0;-2;3; -2;3;4; 3;9; 5000; nil 5 0;1;-2;\n");
}

TEST_CASE("A query finds what a search of every actor finds") {
  const GameContent game = *LoadGameOf(SmallGame(R"(Components = { Weapon = ["Axe", "Bow"] }
    [Components.Axe]
    [Components.Bow]
    [Types.Rock])"));
  const std::vector<ActorType>& types = game.definition.types;
  REQUIRE(types.size() == 3);
  World world(game.definition, {});
  Random random(1);
  const auto anywhere = [&] {
    return At(random.Between(-90, 90), random.Between(-90, 90), random.Between(0, 9));
  };
  const auto any_type = [&] { return static_cast<TypeId>(random.Below(3)); };
  for (int round = 0; round < 900; ++round) {
    std::ignore = world.Spawn(any_type(), anywhere());
    const std::vector<ActorId> before = world.Actors();
    const ActorId subject = before[random.Below(static_cast<uint32_t>(before.size()))];
    random.Chance(0.2) ? world.Destroy(subject) : world.SetPose(subject, anywhere());
    if (random.Chance(0.01)) std::ignore = world.Publish();

    const Query query{.centre = anywhere().position,
                      .radius = random.Between(0, 60) * kUnitsPerMetre,
                      .type = random.Chance(0.5) ? std::optional(any_type()) : std::nullopt,
                      .limit = random.Chance(0.5) ? 3 : kMaxActors};
    std::vector<ActorId> expected = world.Actors();
    if (query.type) {
      std::erase_if(expected, [&](ActorId actor) {
        return world.TypeOf(actor).name != types[IndexOf(*query.type)].name;
      });
      REQUIRE(ActorsOf(world, *query.type) == expected);
    }
    const auto distance = [&](ActorId actor) {
      return ExactDistance(world.PoseOf(actor).position, query.centre);
    };
    std::erase_if(expected, [&](ActorId actor) { return distance(actor) > query.radius; });
    std::ranges::sort(expected, {}, distance);
    expected.resize(std::min(expected.size(), query.limit));
    REQUIRE(Find(world, query).actors == expected);
  }
}

TEST_CASE("A query for a type costs the same however many actors of other types are around") {
  const std::string query =
      GENERATE("FindNearest(Vector(), { Type = 'Rock' })", "FindInRadius(Vector(), 10, { Type = 'Rock' })",
               "FindInCone(Vector(), Vector(1), 90, 10, { Type = 'Rock' })", "GetActors('Rock')");
  const auto cost_among = [&](int others) {
    Stage stage(SmallGame(kManyTypes, {{"game.lua", "function T:OnTick() for _ = 1, 20 do assert(Throng." +
                                                        query + ") end end"}}));
    stage.Spawn(At(5), "Rock");
    for (int i = 0; i < others; ++i) stage.Spawn(At(i % 9));
    stage.Run(100ms);
    CHECK(stage.log == "");
    return stage.GetServer().Scripts().BudgetsSpent();
  };
  CHECK(cost_among(2000) == cost_among(0));
}

TEST_CASE("A script changes groups and priorities and one client's caps and origin") {
  const auto [order, near, middle, far] = GENERATE(table<std::string, std::string, std::string, std::string>(
      {{"", "foreground", "midground", "background"},
       {"rocks[3]:SetGroup('AlwaysForeground') rocks[1]:SetGroup('Few')", "midground", "foreground",
        "foreground"},
       {"rocks[3]:SetPriority(0)", "midground", "background", "foreground"},
       {"client:SetPriority(rocks[2], 1)", "midground", "foreground", "background"},
       {"client:SetCaps(2, 0)", "foreground", "foreground", "background"},
       {"client:SetCaps(2, 0) client:SetCaps()", "foreground", "midground", "background"},
       {"client:PushOrigin(rocks[3]) client:PushOrigin({0, 0, 0}) client:RemoveOrigin({0, 0, 0})",
        "background", "midground", "foreground"}}));
  Stage stage(SmallGame(kManyTypes, {{"game.lua", R"(local rocks = {}
    function T:OnStart() for i = 1, 3 do rocks[i] = Throng.Spawn("Rock", { Position = {10 * i, 0, 0} }) end end
    function T:OnJoin() local client = Throng.GetClients()[1] )" +
                                                      order + " end"}}),
              WithCaps(1, 1));
  const std::vector<ActorId> rocks = stage.GetWorld().Actors();
  const Viewer& viewer = stage.Join();
  CHECK(stage.log == "");
  CHECK(Lines{viewer.LevelOf(rocks[0]), viewer.LevelOf(rocks[1]), viewer.LevelOf(rocks[2])} ==
        Lines{near, middle, far});
}

TEST_CASE("A game reads its live settings and hears of each change") {
  Stage stage(
      SmallGame("[Settings]\nSpeed = { Type = 'float', Default = 0.1 }\nMode = { Type = 'enum', Values = "
                "['Calm', 'Wild'] }",
                {{"game.lua",
                  "function T:OnSettingChanged(name, old) print(name, old, Throng.Settings[name], "
                  "Throng.Settings.Speed) end"}}));
  stage.GetServer().SetGameSettings({0.1, "Wild"});
  stage.Run(100ms);
  CHECK(stage.log == "game.lua:1: Mode Calm Wild 0.1\n");
}

TEST_CASE("A reload brings new code to connected players and a broken one leaves the old in place") {
  const auto version = [](const std::string& word, const std::string& more = "") {
    return SmallGame(
        "Rpcs.Ask = { Kind = 'Server' }\nRpcs.Answer = { Kind = 'Client', Arguments = [{ Name = 'Text', Type "
        "= 'string' }] }",
        {{"words.lua", "T.word = '" + word + "'"},
         {"player.lua", R"(local words = require("words")
           function T:OnBeginPlay() self.asked = 0 self:Every(1, "Ask") end
           function T:Ask() self.asked = self.asked + 1 self:Answer(words.word .. self.asked) end )" +
                            more}});
  };
  Stage stage(version("old"));
  const Viewer& viewer = stage.Join();
  const auto reload = [&](const GameFiles& files) {
    stage.log.clear();
    ScriptSources sources = files;
    sources.erase("game.toml");
    stage.GetServer().ReloadScripts(sources);
    stage.Run(1s);
    return stage.log;
  };
  const std::string kept = "keeping the running scripts: ";
  CHECK_THAT(reload(version("bad", "function (")), Mentions(kept + "player.lua:3: "));
  CHECK(reload(version("bad", "error('oops')")) == kept + "player.lua:3: oops\n");
  CHECK_THAT(reload(version("bad", "while true do end")),
             Mentions(kept + "player.lua:3: the call has used up"));
  CHECK_THAT(reload(version("bad", "Throng.Spawn('Player')")),
             Mentions(kept + "player.lua:3: the world cannot be used while scripts load"));
  CHECK(reload(version("bad", "T.Ask = nil")) ==
        kept + "player.lua: the Server RPC Ask of Player needs a function Ask\n");
  CHECK(reload({{"game.lua", "return {}"}, {"player.lua", ""}}) ==
        kept + "player.lua: the script must end by returning its table of hooks\n");
  CHECK(reload({{"game.lua", "return {}"}}) == kept + "player.lua: the script is missing\n");
  CHECK(viewer.Calls().back() == "Answer(old7)");

  CHECK(reload(version(
            "new", "function T:OnTick() if not self.told then self.told = print('ticks') or true end end")) ==
        "reloaded the scripts\nplayer.lua:3: ticks\n");
  CHECK(viewer.Calls().back() == "Answer(new8)");
  CHECK(stage.Difference(viewer) == "");
}

TEST_CASE("A script inherits hooks and is warned of one that is misspelt") {
  const Stage stage(SmallGame(
      "", {{"game.lua", "function T:OnStart() Throng.Spawn('Player') end function T:onjoin() end"},
           {"base.lua", "function T:OnBeginPlay() print(self:Name()) end"},
           {"player.lua",
            "setmetatable(T, { __index = require('base') }) function T:Name() return 'heir' end"}}));
  CHECK(stage.log == "game.lua: onjoin is no hook; did you mean OnJoin?\nbase.lua:1: heir\n");
}

TEST_CASE("Every function of the annotations exists and is in the reference") {
  const std::string annotations = *ReadTextFile(THRONG_SOURCE_DIR "/lua/throng.lua", 1 << 20);
  const std::string reference = *ReadTextFile(THRONG_SOURCE_DIR "/docs/lua-api.md", 1 << 20);
  std::string checks;
  std::istringstream lines(annotations);
  size_t in_throng = 0;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("function ") || line.find_first_of(".:") > line.find('(')) continue;
    const size_t split = line.find_first_of(".:");
    const std::string owner = line.substr(9, split - 9);
    const std::string name = line.substr(split + 1, line.find('(') - split - 1);
    CHECK_THAT(reference, Mentions(name + "("));
    in_throng += owner == "Throng" ? 1 : 0;
    checks += "assert(objects." + owner + "." + name + ", '" + name + "') ";
  }
  Stage stage(SmallGame(
      "Abilities = ['Look']\n[Abilities.Look]\nScript = 'look.lua'",
      {{"game.lua", "function T:OnJoin(client) client:GetPawn():ExecuteAbility('Look') end"},
       {"look.lua",
        R"(function T:ExecuteRemote(execution) local objects = { Ability = self, Execution = execution, Target = execution.Target,
    Throng = Throng, Actor = self:GetOwner(), Client = self:GetOwner():GetOwner(), Vector3 = Vector(), Timer = Throng.After(1, type) }
    local functions = -1 for _ in pairs(Throng) do functions = functions + 1 end print(functions) )" +
            checks + " end"}}));
  stage.Join();
  CHECK(stage.log == "look.lua:3: " + std::to_string(in_throng) + "\n");
}

}  // namespace throng
