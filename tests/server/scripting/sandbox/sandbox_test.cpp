#include <rapidcheck.h>

#include "server/scripting/sandbox/pattern_cost.h"
#include "tests/support/games.h"

namespace throng {

TEST_CASE("Scripts have no way to files or processes or foreign code") {
  CHECK(
      RunLua(
          "print(io, os, package, debug, load, loadfile, dofile, collectgarbage, string.dump, ('').dump)") ==
      "game.lua:1: nil nil nil nil nil nil nil nil nil nil\n");
  for (const std::string name : {"os", "../game", "/etc/passwd", "game.toml", ""})
    CHECK_THAT(RunLua("require('" + name + "')"), Mentions("game.lua:1: the game folder has no module"));
  CHECK_THAT(StartError({{"game.toml", "Game.Pawn = 'A'\nTypes.A.Script = 'a.lua'"}, {"a.lua", "\x1bLuaT"}}),
             Mentions("a.lua: attempt to load a binary chunk"));
  CHECK_THAT(StartError({{"game.toml", "Game.Pawn = 'A'\nTypes.A.Script = '../a.lua'"}}),
             Mentions("the game folder has no script \"../a.lua\""));
}

TEST_CASE("A module runs once and a circle of them is an error") {
  GameFiles files =
      SmallGame("", {{"game.lua", "print(require('ai.patrol') == require('ai/patrol'), require('ai').x)"},
                     {"ai/patrol.lua", "print('loaded')"},
                     {"ai/init.lua", "T.x = 5"}});
  CHECK(Stage(files).log == "ai/patrol.lua:1: loaded\ngame.lua:1: true 5\n");
  files["ai/init.lua"] = "require('game')";
  CHECK(StartError(files) ==
        "ai/init.lua:1: game.lua is required again while it is still loading; traceback: ai/init.lua:1, from "
        "game.lua:1");
}

TEST_CASE("No way of running for ever outlasts the budget and each is logged with its file and line") {
  const std::string body = GENERATE(
      as<std::string>(), "while true do end", "local function f() return f() end f()",
      "while true do pcall(function() while true do end end) end",
      "xpcall(function() while true do end end, function() while true do end end) while true do end",
      "local x <close> = setmetatable({}, { __close = function() while true do end end }) while true do end",
      "coroutine.wrap(function() local x <close> = setmetatable({}, { __close = function() while true do end "
      "end }) while true do end end)()",
      "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
      "local function f() for i = 1, 10 do coroutine.resume(coroutine.create(f)) end end f()",
      "local s = ('a'):rep(40) s:match(('a?'):rep(40) .. s .. 'b')",
      "string.gsub(('a'):rep(9999), '(.-)(.-)(.-)b', '')",
      "for _ in ('a'):rep(9999):gmatch('.*.*.*b') do end", "string.find(('('):rep(60000), '%b()')",
      "table.move({}, 1, math.maxinteger - 1, 2)",
      "table.insert(setmetatable({}, { __len = function() return 1 << 50 end }), 1, 0)",
      "table.sort(setmetatable({}, { __len = function() return 1 << 30 end }))",
      "local t = {} for i = 1, 9999 do t[i] = i end while true do next(t) end",
      "local s = ('x'):rep(30000) while true do local _ = s .. s end",
      "while true do Throng.GetActors() end");
  CAPTURE(body);
  CHECK_THAT(
      RunLua("\n" + body),
      Catch::Matchers::Matches(
          R"(game.lua:2: the call has used up its 1000000 instructions \(Scripts.MaxInstructions\) \(in OnStart\)(; traceback: .*)?\n)"));
}

TEST_CASE("What would escape the budget or show an address is refused") {
  CHECK_THAT(RunLua("setmetatable({}, { __gc = true })"),
             Mentions("game.lua:1: a metatable cannot have __gc"));
  CHECK_THAT(RunLua("setmetatable({}, { __mode = 'k' })"), Mentions("cannot have __mode"));
  CHECK_THAT(RunLua("string.format('%5p', {})"), Mentions("would show an address"));
  CHECK_THAT(RunLua("math.randomseed()"), Mentions("number expected"));
  CHECK_THAT(RunLua("coroutine.yield()"), Mentions("game.lua:1: a hook cannot yield"));
  CHECK_THAT(RunLua("local function f() f() end f()"), Mentions("game.lua:1: "));
  CHECK_THAT(RunLua("error({})"), Mentions("game.lua:1: an error with a table for its message"));
  CHECK_THAT(RunLua("getmetatable(Vector()).__gc = print"), Mentions("attempt to index a string"));
  for (const char* body : {"string.rep('', 1 << 60)", "local s = 'x' while true do s = s .. s end"})
    CHECK_THAT(RunLua(body), Mentions("game.lua:1: a string is longer than 65536 bytes"));
}

TEST_CASE("The guarded library still does what Lua's does") {
  CHECK(RunLua(R"lua(
    local function same(a, b) assert(a == b, tostring(a) .. " ~= " .. tostring(b)) end
    same(select("#", xpcall(function(a, b) return a, b end, error, 1, 2)), 3)
    same(select(2, xpcall(error, function(e) return e .. "!" end, "x")), "x!")
    local next_value = coroutine.wrap(function(a) xpcall(function() a = coroutine.yield(a + 1) end, error) return a end)
    same(next_value(1), 2) same(next_value(7), 7) same(pcall(next_value), false)
    same(("%5.2f%% %s"):format(1.5, true), " 1.50% true")
    same(("ab"):rep(3, "-"), "ab-ab-ab") same(#("x"):rep(65536), 65536)
    same(("  a b  "):match("^%s*(.-)%s*$"), "a b") same(("a.b"):find(".", 1, true), 2)
    same(("f(a(b)) 'x' THE"):gsub("%b()", ""):gsub("(['])(.-)%1", "%2"):gsub("%f[%u]%u+", string.lower), "f x the")
    local lines = 0
    for _ in ("some line\n"):rep(5000):gmatch("(.-)\n") do lines = lines + 1 end
    same(lines, 5000) same(pcall(string.match, "a", "[a"), false)
    local t = { 3, 1, 2 } table.insert(t, 1, 9) table.insert(t, 0) table.remove(t, 2) table.sort(t)
    same(table.concat(t, ","), "0,1,2,9")
    table.sort(t, function() return math.random() < 0.5 end) same(#t, 4)
    for key in pairs(t) do t[key] = nil t[4] = nil end same(next(t), nil)
    print("ok"))lua") == "game.lua:18: ok\n");
}

TEST_CASE("Counting a pattern's steps ends for any pattern and keeps to its limit") {
  CHECK(rc::check([](uint64_t seed) {
    Random random(seed);
    const auto text_of = [&](std::string_view alphabet, uint32_t length) {
      std::string text(random.Below(length), 0);
      for (char& c : text) c = alphabet[random.Below(static_cast<uint32_t>(alphabet.size()))];
      return text;
    };
    for (int i = 0; i < 200; ++i) {
      const std::string text = text_of("aab(])", 40);
      RC_ASSERT(PatternCost(text, random.Below(42), text_of("a.%%[]^$()*+-?bf10", 12),
                            static_cast<PatternUse>(i % 3), 500) < 1000);
    }
  }));
}

TEST_CASE("Memory is capped and a script that lets go of it can go on") {
  HarnessOptions options;
  options.server.scripts.limits.bytes = 1 << 20;
  Stage stage(SmallGame("", {{"game.lua", R"(function T:OnStart()
    self.hoard = {}
    while true do table.insert(self.hoard, {}) end
  end
  function T:OnJoin() self.hoard = nil print(#{ ("x"):rep(60000), ("y"):rep(60000) }) end)"}}),
              options);
  CHECK(stage.log == "game.lua:3: the scripts have used up their 1 MB (Scripts.MaxMegabytes) (in OnStart)\n");
  stage.Run(DurationOfFrames(int64_t{kFramesPerTick} * 150));
  stage.Join();
  CHECK_THAT(stage.log, Mentions("game.lua:5: 2\n"));
}

TEST_CASE("A script that has all but filled the memory fails instead of collecting again and again") {
  HarnessOptions options;
  options.server.scripts.limits.bytes = 1 << 20;
  Stage stage(SmallGame("", {{"game.lua", R"(local history
    function T:OnStart() while true do history = { history } end end
    function T:OnJoin() for _ = 1, 20 do history = history[1] end for i = 1, 2000 do local _ = { i } end end)"}}),
              options);
  stage.Run(11s);
  stage.Join();
  CHECK_THAT(stage.log, Mentions("game.lua:3: the scripts have used up their 1 MB"));

  ScriptSources mended = SmallGame(
      "",
      {{"game.lua", "function T:OnTick() self.said = self.said or print(#{ ('x'):rep(60000) }) or 1 end"}});
  mended.erase("game.toml");
  stage.GetServer().ReloadScripts(mended);
  stage.Run(100ms);
  CHECK_THAT(stage.log, Mentions("reloaded the scripts\ngame.lua:1: 1\n"));
}

TEST_CASE("A script that loads a large map has every begin-play run and endless ones cost little") {
  const bool endless = GENERATE(false, true);
  std::string toml = "[Types.Tree]\nScript = 'tree.lua'\n[Maps.Wood]\nActors = [";
  for (int i = 0; i < 5000; ++i) toml += "{ Type = 'Tree' },";
  Stage stage(SmallGame(
      toml + "]",
      {{"game.lua", "function T:OnStart() self.grown = 0 Throng.LoadMap('Wood') print(self.grown) end"},
       {"tree.lua", "function T:OnBeginPlay() for _ = 1, " + std::string(endless ? "math.huge" : "1500") +
                        " do end Throng.GetGame().grown = Throng.GetGame().grown + 1 end"}}));
  CHECK_THAT(stage.log, Mentions(endless ? "game.lua:1: 0\n" : "game.lua:1: 5000\n"));
  CHECK(stage.GetServer().Scripts().BudgetsSpent() < 60);
}

TEST_CASE("Hooks that lead to one another from deep inside coroutines do not overflow the stack") {
  const Stage stage(SmallGame("", {{"game.lua", "function T:OnStart() Throng.Spawn('Player') end"},
                                   {"player.lua", R"(local function nest(n)
         if n == 0 then return Throng.Spawn("Player") end
         string.gsub("a", "a", function() nest(n - 1) end)
       end
       function T:OnBeginPlay() coroutine.wrap(nest)(60) end)"}}));
  CHECK_THAT(stage.log, Mentions("hooks have led to one another"));
}

TEST_CASE("A run with the same seed prints the same and shows no address or hash order") {
  const std::string body = R"(
    local first, second = {}, function() end
    local t = { [second] = "f", zebra = "d", [first] = "e", apple = "c", [2.5] = "b", [-1] = "a" }
    local order = ""
    for _, letter in pairs(t) do order = order .. letter end
    for _, letter in next, t do order = order .. letter end
    print(order, first, second, print, coroutine.running(), ("%s"):format(t), math.random(1 << 40)))";
  HarnessOptions options;
  const std::string once = RunLua(body, "", options);
  CHECK_THAT(once, Mentions("abcdefabcdef table: "));
  CHECK_THAT(once, !Mentions("0x"));
  CHECK(RunLua(body, "", options) == once);
  ++options.server.seed;
  CHECK(RunLua(body, "", options) != once);
}

TEST_CASE("An error costs one call and the tick and the other calls go on") {
  Stage stage(SmallGame(
      "Properties.Ticks = { Type = 'int' }\n[Types.Bad]\nScript = 'bad.lua'",
      {{"game.lua", "function T:OnStart() Throng.Spawn('Bad') print('after') end"},
       {"bad.lua", "function T:OnBeginPlay() while true do end end\nfunction T:OnTick() error('a\\nb') end"},
       {"player.lua", "function T:OnTick() self.Ticks = self.Ticks + 1 end"}}));
  const Viewer& viewer = stage.Join();
  stage.Run(2s);
  CHECK(std::get<int64_t>(*viewer.Read(viewer.client.Pawn(), "Ticks")) >= 60);
  CHECK(stage.GetServer().Scripts().Failures() > 60);
  CHECK(stage.log ==
        "bad.lua:1: the call has used up its 1000000 instructions (Scripts.MaxInstructions) (in "
        "OnBeginPlay)\ngame.lua:1: after\nbad.lua:2: a?b (in OnTick)\n");
}

TEST_CASE("Many endless loops take turns so that a tick's work is bounded and no actor starves") {
  HarnessOptions options;
  options.server.scripts.limits.instructions = 10'000;
  Stage stage(
      SmallGame(
          "Properties.Lived = { Type = 'float' }\n[Types.Bad]\nScript = 'bad.lua'",
          {{"game.lua", "function T:OnStart() for _ = 1, 30 do Throng.Spawn('Bad') end end"},
           {"bad.lua",
            "function T:OnBeginPlay() self:Every(0, 'OnTick') end function T:OnTick() while true do end end"},
           {"player.lua", "function T:OnTick(seconds) self.Lived = self.Lived + seconds end"}}),
      options);
  const Viewer& viewer = stage.Join();
  const double before = stage.GetServer().Scripts().BudgetsSpent();
  stage.Run(4s);
  CHECK((stage.GetServer().Scripts().BudgetsSpent() - before) / (4 * kTicksPerSecond) <
        2 * ScriptBudget::kBudgets + 0.5);
  CHECK(std::get<double>(*viewer.Read(viewer.client.Pawn(), "Lived")) == Approx(4).margin(0.7));
}

TEST_CASE("Hooks that lead to one another for ever are cut short") {
  const Stage stage(SmallGame(
      "", {{"game.lua", "function T:OnStart() Throng.Spawn('Player') end"},
           {"player.lua", "function T:OnBeginPlay() Throng.Spawn('Player') Throng.Spawn('Player') end"}}));
  CHECK_THAT(stage.log, Mentions("player.lua:1: hooks have led to one another 48 deep"));
}

TEST_CASE("Actors without scripts cost no Lua time") {
  Stage stage(
      SmallGame("[Types.Rock]",
                {{"game.lua", "function T:OnStart() for _ = 1, 5000 do Throng.Spawn('Rock') end end"}}));
  const double before = stage.GetServer().Scripts().BudgetsSpent();
  CHECK(before > 0);
  Lifecycle& lifecycle = stage.GetServer().GetSimulation().GetLifecycle();
  lifecycle.Destroy(*lifecycle.Spawn({*stage.GetWorld().Game().FindType("Rock")}));
  stage.Run(1s);
  CHECK(stage.GetWorld().ActorCount() == 5000);
  CHECK(stage.GetServer().Scripts().BudgetsSpent() == before);
}

}  // namespace throng
