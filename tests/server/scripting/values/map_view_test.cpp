// Map properties, from the script that writes one to the client that reads it.
#include "tests/support/moves.h"

namespace throng {
namespace {

constexpr const char* kMapsToml = R"(
  [Types.Board]
  Group = "AlwaysForeground"
  [Types.Board.Properties]
  Roster = { Type = "map", Key.Type = "int", Of.Type = "string", MaxLength = 3000 }
  Stock = { Type = "map", Key = { Type = "string", MaxBytes = 8 }, Of = { Type = "struct", Fields = { Count = { Type = "int", Max = 99 } } }, MaxLength = 3 }
  Threat = { Type = "map", Key.Type = "actor", Of.Type = "float", MaxLength = 9 }
)";

GameFiles RosterGame(const std::string& script) {
  return SmallGame(
      kMapsToml,
      {{"game.lua", TakesOrders() + "function T:OnStart() board = Throng.Spawn('Board') end " + script}});
}

// What the code prints, without the places.
std::string RunOnBoard(const std::string& code) {
  return ReplaceAll(RunLua("local board = Throng.Spawn('Board') " + code, kMapsToml), "game.lua:1: ", "");
}

}  // namespace

TEST_CASE("Removing one name from a roster of 2000 sends one entry") {
  Stage stage(RosterGame(R"(
    function T:Fill() for id = 1, 2000 do board.Roster[id * 7] = 'player number ' .. id end end
    function T:Remove() board.Roster[21] = nil end
    function T:Rewrite()
      local copy = {}
      for id, name in pairs(board.Roster) do copy[id] = name end
      copy[28], copy[5] = nil, 'newcomer'
      board.Roster = copy
    end)"));
  const Viewer& viewer = stage.Join();
  RawPeer peer(stage);
  peer.Enter();
  const auto bytes_of = [&](const std::string& order) {
    const size_t before = peer.stream.size();
    Order(stage, order, {});
    peer.Run(2s);
    return peer.stream.size() - before;
  };
  CHECK(bytes_of("Fill") > 35'000);
  CHECK(bytes_of("Remove") < 100);
  const std::vector<on::MapChanged::Entry> removed = viewer.All<on::MapChanged>().back().entries;
  REQUIRE(removed.size() == 1);
  CHECK(removed[0].key == Value{int64_t{21}});
  CHECK(removed[0].from == Value{"player number 3"});
  CHECK(!removed[0].to);

  CHECK(bytes_of("Rewrite") < 130);
  CHECK(viewer.All<on::MapChanged>().back().entries.size() == 2);
  CHECK(std::get<Record>(*viewer.Read(viewer.Find("Board"), "Roster")).size() == 1999);
  CHECK(stage.Difference(stage.Join()).empty());
  CHECK(stage.log.empty());
}

TEST_CASE("A map behaves as a table by key") {
  CHECK(RunOnBoard("board.Roster = { [9] = 'b', [-2] = 'a' } board.Roster[30] = 'c' board.Roster[9] = nil "
                   "for id, name in pairs(board.Roster) do print(id, name) end print(#board.Roster, "
                   "board.Roster[9], board.Roster.x)") == "-2 a\n30 c\n2 nil nil\n");
  CHECK(RunOnBoard("local axe = { Count = 1 } board.Stock.axe = axe axe.Count = 2 board.Stock.axe.Count = "
                   "board.Stock.axe.Count + 1 "
                   "print(board.Stock.axe == axe) board.Stock.axe = nil board.Stock.bow = { Count = 7 } "
                   "print(axe.Count, board.Stock.bow.Count)") == "true\n3 7\n");
  CHECK(RunOnBoard("board.Stock = { a = {}, b = {}, c = {} } for key in pairs(board.Stock) do "
                   "board.Stock[key] = nil end print(next(board.Stock))") == "nil\n");
  CHECK(RunOnBoard("local other = Throng.Spawn('Board', { Values = { Roster = { [4] = 'd' } } }) "
                   "board.Roster = other.Roster "
                   "local kept = other.Roster other:Destroy() print(board.Roster[4], kept[4])") == "d d\n");
}

TEST_CASE("An entry whose key is an actor goes when the actor does") {
  Stage stage(RosterGame("function T:OnJoin(client) board.Threat[client:GetPawn()] = client:GetId() end"));
  const Viewer& stayer = stage.Join();
  Viewer& leaver = stage.Join();
  const ActorId gone = leaver.client.Pawn();
  leaver.client.Leave();
  stage.Run(1s);
  CHECK(stayer.Read(stayer.Find("Board"), "Threat") ==
        Value{Record{{std::to_string(stayer.client.Pawn().Packed()), 1.0}}});
  CHECK(stayer.All<on::MapChanged>().back().entries.at(0).key == Value{gone});
}

TEST_CASE("A wrong write to a map names its cause and changes nothing") {
  const auto [code, complaint] =
      GENERATE(table<std::string, std::string>({{"board.Stock[1] = {}", "keys are strings"},
                                                {"board.Stock.much_too_long = {}", "8 bytes"},
                                                {"board.Stock.d = { Count = 100 }", "99"},
                                                {"board.Stock = { a = {}, b = {}, c = {}, d = {} }", "3"},
                                                {"board.Stock = 5", "table by key"},
                                                {"board.Roster[1.5] = 'a'", "whole numbers"},
                                                {"board.Threat.a = 1", "actors"}}));
  CHECK_THAT(RunOnBoard("board.Stock.a = { Count = 4 } local _, why = pcall(function() " + code +
                        " end) print(why) print(#board.Stock, board.Stock.a.Count)"),
             Mentions(complaint) && Mentions("\n1 4\n"));
}

TEST_CASE("A map that cannot be declared names its cause") {
  const auto [keys, complaint] = GENERATE(table<std::string, std::string>(
      {{"Key.Type = 'float', Of.Type = 'int', MaxLength = 1", "an int, a string or an actor"},
       {"Of.Type = 'int', MaxLength = 1", "Key"},
       {"Key.Type = 'int', Of.Type = 'int', MaxLength = 1, Writer = 'Owner'", "only the server writes a map"},
       {"Key.Type = 'int', Of = { Type = 'map' }, MaxLength = 1", "cannot be inside another value"}}));
  CHECK_THAT(ErrorOf(LoadGameOf(SmallGame("Properties.A = { Type = 'map', " + keys + " }"))),
             Mentions(complaint));
}

TEST_CASE("A client's map follows random changes through loss") {
  Stage stage(RosterGame(R"(
    function T:OnTick()
      if Throng.GetTime() > 8 then return end
      for _ = 1, 3 do board.Roster[math.random(20)] = math.random(2) == 1 and tostring(math.random(3)) or nil end
    end)"),
              {.seed = GENERATE(1U, 2U)});
  Viewer& viewer = stage.Join(BadLink());
  Record mirror = std::get<Record>(*viewer.Read(viewer.Find("Board"), "Roster"));
  viewer.on_event = [&](const ClientEvent& event) {
    const auto* change = std::get_if<on::MapChanged>(&event);
    if (change == nullptr) return;
    for (const auto& [key, from, to] : change->entries) {
      const std::string name = TextOfKey(key);
      REQUIRE(std::erase_if(mirror, [&](const NamedValue& entry) { return entry.name == name; }) ==
              (from ? 1 : 0));
      if (to) mirror.push_back({name, *to});
    }
  };
  stage.Run(12s);
  CHECK(stage.Difference(viewer).empty());
  CHECK(std::ranges::is_permutation(mirror, std::get<Record>(*viewer.Read(viewer.Find("Board"), "Roster"))));
}

}  // namespace throng
