#include "tests/support/games.h"

namespace throng {
namespace {

// Only a request moves this stopwatch, by as many milliseconds as its Order says.
std::chrono::nanoseconds slow_call_time;

// A server whose scripts can call `slow(milliseconds)`, which costs few instructions.
struct SlowCalls {
  SlowCalls(const std::string& game, const std::string& player, bool is_timed = true)
      : server(*LoadGameOf(SmallGame("Properties = { Ticks = { Type = 'int' }, Calls = { Type = 'int' }, "
                                     "Lived = { Type = 'float' } }",
                                     {{"game.lua", kSlow + game}, {"player.lua", kSlow + player}})),
               Options(is_timed), {}) {
    REQUIRE(server.Start());
  }

  ServerOptions Options(bool is_timed) {
    ServerOptions options;
    options.scripts.limits.instructions = 5'000'000;
    options.scripts.log = [this](Severity, const std::string& line) { log += line + "\n"; };
    options.scripts.backend = {{"Slow"}, 1'000'000, [](const BackendRequest& request) {
                                 slow_call_time += std::chrono::milliseconds(std::stoi(request.order));
                               }};
    if (is_timed) options.scripts.stopwatch = [] { return slow_call_time; };
    return options;
  }

  // Returns how long it took.
  std::chrono::nanoseconds Step(FrameInputs& inputs) {
    const std::chrono::nanoseconds before = slow_call_time;
    server.Simulate(inputs);
    std::ignore = server.GetSimulation().Publish();
    return slow_call_time - before;
  }

  // That property of every actor.
  List All(const std::string& property) {
    const World& world = server.GetWorld();
    List values;
    for (const ActorId actor : world.Actors())
      values.push_back(world.Read(actor, *world.TypeOf(actor).FindProperty(property)));
    return values;
  }

  static constexpr const char* kSlow = "local function slow(ms) Throng.Request('Slow', { Order = ms }) end ";
  std::string log;
  Server server;
};

constexpr const char* kFiftyPlayers = "function T:OnStart() for _ = 1, 50 do Throng.Spawn('Player') end end ";
constexpr const char* kSlowPlayer = R"(
  function T:OnBeginPlay() self:Every(0.1, function() self.Calls = self.Calls + 1 slow(1) end) end
  function T:OnTick(seconds) self.Ticks, self.Lived = self.Ticks + 1, self.Lived + seconds slow(1) end)";

}  // namespace

TEST_CASE(
    "Calls that are slow for their instructions keep to the frame's time and every kind and actor has its "
    "turns") {
  SlowCalls game(kFiftyPlayers, kSlowPlayer);
  for (int frame = 0; frame < 600; ++frame) {
    FrameInputs inputs;
    REQUIRE(game.Step(inputs) <= ScriptScheduler::kPerFrame + 1ms);
  }
  for (const char* count : {"Ticks", "Calls"}) {
    for (const Value& calls : game.All(count)) CHECK(std::get<int64_t>(calls) == Approx(30).margin(2));
  }
  for (const Value& lived : game.All("Lived")) CHECK(std::get<double>(lived) == Approx(10).margin(0.4));
}

TEST_CASE("A run with no clock follows the recorded cutoffs to the same world") {
  SlowCalls live(kFiftyPlayers, kSlowPlayer);
  SlowCalls replayed(kFiftyPlayers, kSlowPlayer, false);
  SlowCalls uncut(kFiftyPlayers, kSlowPlayer, false);
  for (int frame = 0; frame < 60; ++frame) {
    FrameInputs inputs;
    uncut.Step(inputs);
    live.Step(inputs);
    replayed.Step(inputs);
    for (const char* count : {"Ticks", "Calls"}) REQUIRE(replayed.All(count) == live.All(count));
  }
  CHECK(uncut.All("Ticks") != live.All("Ticks"));
}

TEST_CASE("A hook that overruns every tick sits out some and one that does so once sits out none") {
  const bool always = GENERATE(false, true);
  SlowCalls game(std::string("function T:OnStart() self.clock, self.other = Throng.Spawn('Player'), "
                             "Throng.Spawn('Player') end") +
                     R"(
    function T:OnTick(seconds)
      self.clock.Calls, self.clock.Lived = self.clock.Calls + 1, self.clock.Lived + seconds
      slow()" + (always ? "200" : "self.clock.Calls == 9 and 900 or 0") +
                     ") end",
                 "function T:OnTick() self.Ticks = self.Ticks + 1 end");
  std::chrono::nanoseconds total{};
  for (int frame = 0; frame < 600; ++frame) {
    FrameInputs inputs;
    total += game.Step(inputs);
  }
  CHECK(total < 7s);
  CHECK((game.All("Calls")[0] == Value{int64_t{300}}) == !always);
  CHECK(std::get<double>(game.All("Lived")[0]) == Approx(10).margin(0.4));
  CHECK(game.All("Ticks")[1] == Value{int64_t{299}});
}

TEST_CASE("A call that is far slower than its instructions say is stopped and a replay stops it there too") {
  const std::string game = R"(
    function T:OnStart() self.clock = Throng.Spawn('Player') for _ = 1, 500 do slow(1) end self.clock.Lived = 1 end
    function T:OnTick() for _ = 1, 1000 do pcall(slow, 1) self.clock.Calls = self.clock.Calls + 1 end end)";
  SlowCalls live(game, "");
  SlowCalls replayed(game, "", false);
  CHECK(live.All("Lived") == List{1.0});
  for (int frame = 0; frame < 20; ++frame) {
    FrameInputs inputs;
    REQUIRE(live.Step(inputs) <= 52ms);
    replayed.Step(inputs);
    REQUIRE(replayed.All("Calls") == live.All("Calls"));
  }
  CHECK(std::get<int64_t>(live.All("Calls")[0]) > 100);
  CHECK_THAT(live.log, Mentions("game.lua:3: the call has taken more than 50 ms"));
}

TEST_CASE("A call is not stopped for a stall of the machine nor for long work at an ordinary pace") {
  const std::string work =
      GENERATE("for _ = 1, 5 do slow(900) end",
               "for _ = 1, 90 do slow(1) for _ = 1, 50 do Throng.Spawn('Player'):Destroy() end end",
               "for _ = 1, 90 do slow(1) for _ = 1, 30000 do end end");
  SlowCalls game("function T:OnTick() " + work + " Throng.Spawn('Player') end", "");
  for (int frame = 0; frame < 2; ++frame) {
    FrameInputs inputs;
    game.Step(inputs);
  }
  CHECK(game.log.empty());
  CHECK(game.All("Calls").size() == 1);
}

TEST_CASE("A call that spawns thousands of scripted actors is not stopped half way") {
  SlowCalls game(
      "function T:OnTick() for _ = 1, 3000 do Throng.Spawn('Player') end end",
      "local begun = 0 function T:OnBeginPlay() begun = begun + 1 if begun % 25 == 0 then slow(1) end end");
  FrameInputs inputs;
  while (game.All("Calls").empty()) game.Step(inputs);
  CHECK(game.log.empty());
  CHECK(game.All("Calls").size() == 3000);
}

TEST_CASE("A client's last calls run before it leaves even when they have to wait") {
  HarnessOptions options;
  options.server.scripts.limits.instructions = 10'000;
  Stage stage(SmallGame("Rpcs.Buy = { Kind = 'Server' }",
                        {{"game.lua", "function T:OnLeave(client) print(client.bought) end"},
                         {"player.lua",
                          "function T:Buy(by) by.bought = (by.bought or 0) + 1 for _ = 1, 9000 do end end"}}),
              options);
  const Viewer& viewer = stage.Join();
  const ActorId pawn = viewer.client.Pawn();
  const PlayerId from = stage.GetWorld().OwnerOf(pawn);
  FrameInputs inputs;
  inputs.batch.commands.assign(20, {from, RpcCall{pawn}});
  inputs.batch.commands.push_back({from, command::Leave{}});
  for (int frame = 0; frame < 30; ++frame) {
    stage.GetServer().Simulate(inputs);
    std::ignore = stage.GetServer().GetSimulation().Publish();
  }
  CHECK(stage.log == "game.lua:1: 20\n");
}

}  // namespace throng
