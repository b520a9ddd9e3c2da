#include "tests/support/games.h"

namespace throng {
namespace {

GameFiles ChatGame() {
  return SmallGame(R"(
    Properties.Last = { Type = "string", MaxBytes = 1024, Writer = "Owner" }
    [Types.Player.Rpcs]
    Say = { Kind = "Server", MaxBytes = 100, CallsPerSecond = 5, Arguments = [{ Name = "Text", Type = "string", MaxBytes = 1024 }] }
    Said = { Kind = "Multicast", MaxBytes = 50, CallsPerSecond = 20, Arguments = [{ Name = "Text", Type = "string", MaxBytes = 1024 }] }
    Poke = { Kind = "Server", Callers = "Anyone" }
    Poked = { Kind = "Client", Arguments = [{ Name = "By", Type = "actor" }, { Name = "Own", Type = "bool" }, { Name = "Last", Type = "string" }] }
    Aim = { Kind = "Server", Reliable = false, CallsPerSecond = 60, Arguments = [{ Name = "At", Type = "float" }] }
    Aimed = { Kind = "Multicast", Reliable = false, CallsPerSecond = 60, Arguments = [{ Name = "At", Type = "float" }] }
    Spam = { Kind = "Server" }
    Give = { Kind = "Server", Arguments = [
      { Name = "Items", Type = "array", MaxLength = 3, Of = { Type = "struct", Fields = { Z = { Type = "enum", Values = ["Axe", "Bow"] }, A = { Type = "vector" } } } },
      { Name = "Count", Type = "int", Default = 4 }] }
    Given = { Kind = "Client", Arguments = [
      { Name = "Items", Type = "array", MaxLength = 3, Of = { Type = "struct", Fields = { Z = { Type = "enum", Values = ["Axe", "Bow"] }, A = { Type = "vector" } } } },
      { Name = "Count", Type = "int" }] }
  )",
                   {{"player.lua", R"(function T:Say(caller, text) self:Said(text) end
    function T:Poke(caller) self:Poked(caller:GetPawn(), caller:Owns(self), self.Last) end
    function T:Aim(caller, at) self:Aimed(at) end
    function T:Spam() for i = 1, 100 do self:Said("x") end end
    function T:Give(caller, items, count) self:Given(items, count + #items) end)"}});
}

// Spawn makes a Spark, which multicasts as it begins play, and is destroyed at once if it is brief.
GameFiles SparkGame(const std::string& spark_keys, bool reliable = true) {
  return SmallGame(R"(
    Rpcs.Spawn = { Kind = "Server", Arguments = [{ Name = "Brief", Type = "bool" }] }
    Rpcs.Hello = { Kind = "Client" }
    [Types.Spark]
    Script = "spark.lua"
    Properties = { Heat = { Type = "int" }, Label = { Type = "string" } }
    Rpcs.Ack = { Kind = "Server" }
    Rpcs.Flash = { Kind = "Multicast", Reliable = )" +
                       std::string(reliable ? "true" : "false") + " }\n" + spark_keys,
                   {{"player.lua", R"(function T:OnBeginPlay() self:Hello() end
        function T:Spawn(caller, brief)
          local spark = Throng.Spawn("Spark", { Position = {2, 0, 0}, Owner = caller })
          if brief then spark:Destroy() end
        end)"},
                    {"spark.lua",
                     "function T:OnBeginPlay() self:Flash() self.Heat = 7 self.Label = 'hot' end function "
                     "T:Ack() print('ack') end"}});
}

// Go runs `body` on a Board that the player has in its foreground.
GameFiles BoardGame(const std::string& body) {
  return SmallGame(
      R"(Rpcs.Go = { Kind = "Server" }
    [Types.Board.Rpcs]
    Line = { Kind = "Multicast", CallsPerSecond = 10, Arguments = [{ Name = "Number", Type = "int" }] }
    Page = { Kind = "Multicast", CallsPerSecond = 1, Arguments = [{ Name = "Text", Type = "string", MaxBytes = 900 }] }
    Clear = { Kind = "Client" }
    Blink = { Kind = "Multicast", Reliable = false, CallsPerSecond = 2 })",
      {{"player.lua",
        "function T:OnBeginPlay() self.board = Throng.Spawn('Board', { Owner = self:GetOwner() }) end "
        "function T:Go() local board = self.board " +
            body + " end"}});
}

Lines Numbered(int count) {
  Lines lines;
  for (int i = 1; i <= count; ++i) lines.push_back("Line(" + std::to_string(i) + ")");
  return lines;
}

Lines Story(const Viewer& viewer) {
  Lines story;
  for (const ClientEvent& event : viewer.log) {
    if (std::holds_alternative<on::Spawned>(event)) story.emplace_back("spawned");
    if (std::holds_alternative<on::Called>(event)) story.emplace_back("called");
    if (std::holds_alternative<on::Destroyed>(event)) story.emplace_back("destroyed");
  }
  return story;
}

}  // namespace

TEST_CASE(
    "A multicast reaches only the clients that have the actor in their foreground and is not replayed") {
  Stage stage(ChatGame(), WithCaps(1, 5));
  const Viewer& speaker = stage.Join();
  const Viewer& near = stage.Join(BadLink());
  const Viewer& far = stage.Join();
  stage.GetWorld().SetPose(near.client.Pawn(), At(10));
  stage.GetWorld().SetPose(far.client.Pawn(), At(30));
  stage.Run(1s);
  for (const char* text : {"one", "two", "three"})
    REQUIRE(speaker.Call(speaker.client.Pawn(), "Say", {text}));
  stage.Run(1s);
  CHECK(speaker.Calls() == Lines{"Said(one)", "Said(two)", "Said(three)"});
  CHECK(near.Calls() == speaker.Calls());

  stage.GetWorld().SetPose(far.client.Pawn(), At(-1));
  stage.Run(1s);
  CHECK(far.LevelOf(speaker.client.Pawn()) == "foreground");
  CHECK(far.Calls().empty());
}

TEST_CASE("An open RPC's handler knows its caller and a Client RPC runs on the owner alone") {
  Stage stage(ChatGame());
  const Viewer& owner = stage.Join();
  const Viewer& other = stage.Join();
  const ActorId pawn = owner.client.Pawn();
  REQUIRE(other.Call(pawn, "Poke"));
  stage.Run(200ms);
  REQUIRE(owner.Write(pawn, "Last", "written first"));
  REQUIRE(owner.Call(pawn, "Poke"));
  const ActorId ownerless = stage.Spawn(At(1));
  stage.Run(200ms);
  REQUIRE(other.Call(ownerless, "Poke"));
  stage.Run(200ms);
  CHECK(owner.Calls() == Lines{"Poked(#1, false, )", "Poked(#0, true, written first)"});
  CHECK(other.Calls().empty());
  CHECK(stage.log == "");
}

TEST_CASE("Arguments keep their types and order both ways and those left off get their defaults") {
  Stage stage(ChatGame());
  const Viewer& viewer = stage.Join();
  REQUIRE(viewer.Call(viewer.client.Pawn(), "Give",
                      {Value(List{Record{{"Z", "bow"}, {"A", Triple{1, 2, 3}}}, Record{}})}));
  stage.Run(200ms);
  CHECK(viewer.Calls() == Lines{"Given([{Z=Bow, A=(1, 2, 3)}, {Z=Axe, A=(0, 0, 0)}], 6)"});
}

TEST_CASE("A call that is not allowed is refused by the client and by the server") {
  Stage stage(ChatGame());
  const Viewer& viewer = stage.Join();
  RawPeer cheat(stage);
  cheat.Enter();
  const ActorId pawn = viewer.client.Pawn();
  CHECK(ErrorOf(viewer.Call(cheat.pawn, "Say", {"x"})) == "only the actor's owner may call Say");
  CHECK(ErrorOf(viewer.Call(pawn, "Said", {"x"})) == "Said is called by the server");
  CHECK(ErrorOf(viewer.Call(pawn, "Say", {1.0})) == "Say: Text must be a string");
  CHECK(ErrorOf(viewer.Call(pawn, "Say", {"a", "b"})) == "Say takes 1 argument, not 2");
  CHECK_THAT(ErrorOf(viewer.Call(pawn, "Aim", {std::nan("")})), Mentions("Aim: At must be a number"));

  const auto id = [&](const char* name) { return *viewer.TypeOf(pawn).FindRpc(name); };
  const std::string empty_text(2, 0);
  for (const message::Call& call :
       std::vector<message::Call>{{pawn, id("Say"), empty_text},
                                  {cheat.pawn, id("Said"), empty_text},
                                  {cheat.pawn, RpcId{99}},
                                  {cheat.pawn, id("Say"), "x"},
                                  {cheat.pawn, id("Say"), std::string{101, 0} + std::string(101, 'x')},
                                  {cheat.pawn, id("Aim"), std::string("\0\0\xc0\x7f", 4)}}) {
    cheat.Send(call);
  }
  cheat.Run(500ms);
  REQUIRE(cheat.refusals.size() == 6);
  CHECK(cheat.refusals[0] == RpcRefusal::kNotOwner);
  CHECK(std::ranges::count(cheat.refusals, RpcRefusal::kMalformed) == 5);
  CHECK(stage.GetServer().GetSimulation().Refused().calls == 6);
  CHECK(viewer.Calls().empty());
  CHECK(cheat.disconnected_for == "");
}

TEST_CASE("An RPC that is too large fails with a clear error on either side and later messages flow") {
  Stage stage(ChatGame());
  const Viewer& viewer = stage.Join();
  const ActorId pawn = viewer.client.Pawn();
  CHECK(ErrorOf(viewer.Call(pawn, "Say", {std::string(99, 'x')})) ==
        "Say is too large: its arguments take 101 bytes, and its MaxBytes is 100");
  REQUIRE(viewer.Call(pawn, "Say", {std::string(98, 'x')}));
  REQUIRE(viewer.Call(pawn, "Say", {"later"}));
  stage.Run(500ms);
  CHECK(stage.log ==
        "player.lua:1: Said is too large: its arguments take 100 bytes, and its MaxBytes is 50 (in Say)\n");
  CHECK(viewer.Calls() == Lines{"Said(later)"});
}

TEST_CASE("An RPC's rate is kept by the client and by the server and by scripts") {
  Stage stage(ChatGame());
  Viewer& viewer = stage.Join();
  const ActorId pawn = viewer.client.Pawn();
  for (int i = 0; i < 5; ++i) REQUIRE(viewer.Call(pawn, "Say"));
  CHECK(ErrorOf(viewer.Call(pawn, "Say")) == "Say is called too often: its CallsPerSecond is 5");
  stage.Run(2s);
  CHECK(viewer.Calls().size() == 5);

  viewer.log.clear();
  REQUIRE(viewer.Call(pawn, "Spam"));
  RawPeer cheat(stage);
  cheat.Enter();
  CHECK(viewer.Calls().size() >= 20);
  CHECK(viewer.Calls().size() <= 40);
  CHECK(stage.log == "");

  for (int i = 0; i < 100; ++i)
    cheat.Send(message::Call{cheat.pawn, *viewer.TypeOf(pawn).FindRpc("Say"), std::string(2, 0)});
  cheat.Run(500ms);
  CHECK(std::ranges::count(cheat.refusals, RpcRefusal::kTooOften) == 100 - 5 * 3);
}

TEST_CASE("A script's reliable calls over their rate wait and all arrive in order at that rate") {
  Stage stage(BoardGame("for i = 1, 50 do board:Line(i) end board:Clear()"));
  const Viewer& viewer = stage.Join(BadLink());
  REQUIRE(viewer.Call(viewer.client.Pawn(), "Go"));
  stage.Run(2s);
  CHECK(viewer.Calls().size() <= 30);
  stage.Run(5s);
  Lines expected = Numbered(50);
  expected.emplace_back("Clear()");
  CHECK(viewer.Calls() == expected);
  CHECK(stage.log == "");
}

TEST_CASE("The calls that wait are sent before their actor is destroyed") {
  Stage stage(BoardGame("for i = 1, 4000 do board:Line(i) end board:After(0.5, 'Destroy')"));
  const Viewer& viewer = stage.Join();
  REQUIRE(viewer.Call(viewer.client.Pawn(), "Go"));
  stage.Run(4s);
  CHECK(viewer.Calls() == Numbered(4000));
  CHECK(Story(viewer).back() == "destroyed");
}

TEST_CASE("A call for which the queue has no room is an error and so is an unreliable one over its rate") {
  const auto [call, error] = GENERATE(
      table<std::string, std::string>({{"Line(1)",
                                        "Line is called too often: its CallsPerSecond is 10, and 4096 calls "
                                        "of this actor are waiting already"},
                                       {"Page(('x'):rep(900))",
                                        "Page is called too often: its CallsPerSecond is 1, and 1085 calls "
                                        "of this actor are waiting already"},
                                       {"Blink()", "Blink is called too often: its CallsPerSecond is 2"}}));
  Stage stage(BoardGame("while true do board:" + call + " end"));
  const Viewer& viewer = stage.Join();
  REQUIRE(viewer.Call(viewer.client.Pawn(), "Go"));
  stage.Run(500ms);
  CHECK(stage.log == "player.lua:1: " + error + " (in Go)\n");
}

TEST_CASE("A client that keeps to the rate loses no reliable call on a bad link") {
  Stage stage(ChatGame());
  const Viewer& viewer = stage.Join(BadLink());
  size_t sent = 0;
  for (int frame = 0; frame < 1200; ++frame, stage.Step())
    sent += viewer.Call(viewer.client.Pawn(), "Say") ? 1 : 0;
  stage.Run(2s);
  CHECK(sent > 100);
  CHECK(viewer.Calls().size() == sent);
}

TEST_CASE("An unreliable call is not sent again and does not wait for the stream") {
  Stage stage(ChatGame());
  Viewer& viewer = stage.Join();
  const ActorId pawn = viewer.client.Pawn();
  (GENERATE(true, false) ? viewer.link.up : viewer.link.down).drop = AllOn(Channel::kCalls);
  REQUIRE(viewer.Call(pawn, "Aim", {1.0}));
  stage.Run(500ms);
  viewer.link.up.drop = viewer.link.down.drop = AllOn(Channel::kEvents);
  REQUIRE(viewer.Call(pawn, "Say"));
  REQUIRE(viewer.Call(pawn, "Aim", {2.0}));
  stage.Run(500ms);
  CHECK(viewer.Calls() == Lines{"Aimed(2)"});
}

TEST_CASE("An RPC from begin-play comes once and after the spawn even if the spawn packet is lost") {
  const bool reliable = GENERATE(true, false);
  const std::string keys = GENERATE("", "MinimumLevel = 'Midground'", "MinimumLevel = 'Foreground'");
  const Channel lost = GENERATE(Channel::kEvents, Channel::kForeground);
  Stage stage(SparkGame(keys, reliable));
  const Viewer& caller = stage.Join();
  Viewer& viewer = stage.Join();
  stage.Run(500ms);
  viewer.log.clear();
  viewer.link.down.drop = AllOn(lost);
  viewer.on_event = [&](const ClientEvent& event) {
    const auto* call = std::get_if<on::Called>(&event);
    if (call == nullptr) return;
    CHECK(viewer.Read(call->actor, "Heat") == Value{int64_t{7}});
    CHECK(viewer.Read(call->actor, "Label") == Value{"hot"});
  };
  REQUIRE(caller.Call(caller.client.Pawn(), "Spawn"));
  stage.Run(500ms);
  viewer.link.down.drop = nullptr;
  stage.Run(1s);
  CHECK(Story(viewer) == Lines{"spawned", "called"});
}

TEST_CASE("An actor that spawns and multicasts and is destroyed in one tick shows all three in order") {
  Stage stage(SparkGame(GENERATE("", "MinimumLevel = 'Foreground'", "Group = 'AlwaysForeground'")),
              WithCaps(5, 5, GENERATE(1, 2)));
  Viewer& caller = stage.Join();
  Viewer& viewer = stage.Join(BadLink());
  stage.Run(1s);
  caller.log.clear();
  viewer.log.clear();
  REQUIRE(caller.Call(caller.client.Pawn(), "Spawn", {true}));
  stage.Run(3s);
  for (const Viewer* each : {&caller, &viewer}) {
    CHECK(Story(*each) == Lines{"spawned", "called", "destroyed"});
    CHECK(each->All<on::Spawned>().at(0).pose == At(2));
    CHECK(stage.Difference(*each) == "");
  }
}

TEST_CASE(
    "A multicast on the frame of a spawn or a join reaches exactly those with the actor in their "
    "foreground") {
  const auto [join, spawn, heard] = GENERATE(table<std::string, std::string, Lines>(
      {{"", "for x = 10, 1, -1 do flare(x) end", {"Boom(2, none)", "Boom(1, none)"}},
       {"", "flare(100):SetPriority(0)", {"Boom(100, none)"}},
       {"", "client:SetPriority(flare(100), 0) flare(200)", {"Boom(100, none)"}},
       {"for i, each in ipairs(Throng.GetActors('Flare')) do each:Boom(i) end",
        "",
        {"Boom(1, none)", "Boom(2, none)"}}}));
  Stage stage(SmallGame("[Types.Flare.Rpcs.Boom]\nKind = 'Multicast'\nArguments = [{ Name = 'X', Type = "
                        "'int' }, { Name = 'By', Type = 'actor' }]",
                        {{"game.lua", R"(local gone
        local function flare(x) local it = Throng.Spawn("Flare", { Position = {x, 0, 0} }) it:Boom(x, gone) return it end
        function T:OnStart()
          for x = 20, 40, 10 do Throng.Spawn("Flare", { Position = {x, 0, 0} }) end
          gone = flare(0) gone:Destroy()
        end
        function T:OnJoin(client) )" + join +
                                          " Throng.After(1, function() " + spawn + " end) end"}}),
              WithCaps(2, 2));
  const Viewer& viewer = stage.Join();
  stage.Run(2s);
  CHECK(viewer.Calls() == heard);
}

TEST_CASE("A client can call from an actor's begin-play and hears its own pawn's") {
  Stage stage(SparkGame(""), WithCaps(5, 5, GENERATE(1, 2, 3)));
  stage.AddCrowd(3000);
  Viewer& viewer = stage.Connect(BadLink());
  viewer.on_event = [&](const ClientEvent& event) {
    const auto* spawned = std::get_if<on::Spawned>(&event);
    if (spawned == nullptr || !viewer.client.Find(spawned->actor)->owned) return;
    CHECK(viewer.Call(spawned->actor, spawned->actor == viewer.client.Pawn() ? "Spawn" : "Ack"));
  };
  stage.Run(4s);
  CHECK(viewer.Calls() == Lines{"Hello()", "Flash()"});
  CHECK(stage.log == "spark.lua:1: ack\n");
}

}  // namespace throng
