// Who hears a multicast, and who sees the properties that are for an audience.
#include "tests/support/moves.h"

namespace throng {
namespace {

// Clients appear 10 m apart along X, and the Crier stands at the first.
GameFiles CrierGame(const std::string& script) {
  return SmallGame(R"(
    [Types.Crier]
    Properties.Plan = { Type = "string", VisibleTo = "Audience" }
    Properties.Ammo = { Type = "int", Min = 0, VisibleTo = "Audience" }
    Rpcs.Near = { Kind = "Multicast" }
    Rpcs.Middle = { Kind = "Multicast", Reach = "Midground" }
    Rpcs.All = { Kind = "Multicast", Reach = "Everyone" }
    Rpcs.Shout = { Kind = "Multicast", Reach = "Everyone", Range = 15 }
    Rpcs.Whisper = { Kind = "Multicast", Range = 5 }
    Rpcs.Team = { Kind = "Multicast", Reach = "Audience", Arguments = [{ Name = "Text", Type = "string" }] }
  )",
                   {{"game.lua", TakesOrders() + R"(
    function T:OnStart() self.crier = Throng.Spawn('Crier', { Position = Vector(-1, 0, 0) }) self.crier:SetAudience('red') end
    function T:ChoosePawn(client) return 'Player', { Position = Vector(10 * client:GetId() - 10, 0, 0) } end )" +
                                     script}});
}

}  // namespace

TEST_CASE("A multicast goes as far as its reach, and no view takes it beyond its range") {
  Stage stage(CrierGame(R"(
    function T:Spy(_, _, third, fourth) third:SetCaps(0, 9) fourth:PushOrigin(self.crier) end
    function T:Cry() for _, name in ipairs({ 'Near', 'Middle', 'All', 'Shout', 'Whisper' }) do self.crier[name](self.crier) end end)"),
              WithCaps(1, 0));
  const std::array viewers{&stage.Join(), &stage.Join(), &stage.Join(), &stage.Join()};
  Order(stage, "Spy");
  Order(stage, "Cry");
  CHECK(viewers[0]->Calls() == Lines{"Near()", "Middle()", "All()", "Shout()", "Whisper()"});
  CHECK(viewers[1]->Calls() == Lines{"All()", "Shout()"});
  CHECK(viewers[2]->Calls() == Lines{"Middle()", "All()"});
  CHECK(viewers[3]->Calls() == Lines{"Near()", "Middle()", "All()"});
}

TEST_CASE("A call to an audience reaches those who are in it as the call is made, wherever they are") {
  Stage stage(CrierGame(R"(
    function T:Cry(first, second)
      self.crier:Team('nobody')
      second:JoinAudience('red') second:JoinAudience('party') first:JoinAudience('blue')
      self.crier:Team('one')
      second:LeaveAudience('red') first:JoinAudience('red')
      self.crier:Team('two')
      self.crier:SetAudience('party')
      self.crier:Team('three')
      print(table.concat(first:GetAudiences(), ','), self.crier:GetAudience())
    end)"),
              WithCaps(0, 0));
  const Viewer& first = stage.Join();
  const Viewer& second = stage.Join();
  Order(stage, "Cry");
  CHECK(first.Calls() == Lines{"Team(two)"});
  CHECK(second.Calls() == Lines{"Team(one)", "Team(three)"});
  CHECK_THAT(stage.log, Mentions("blue,red party"));
}

TEST_CASE("No byte of what is for an audience reaches anyone else") {
  Stage stage(CrierGame(R"(
    function T:Begin(member) member:JoinAudience('red') self.crier.Plan = 'secret one' self.crier.Ammo = 0x41424344 end
    function T:Visit(_, other) self.crier.Plan = 'shared' other:JoinAudience('red') end
    function T:Expel(_, other) other:LeaveAudience('red') self.crier.Plan = 'secret two' self.crier:Team('secret three') end)"));
  const Viewer& member = stage.Join();
  RawPeer other(stage);
  other.Enter();
  const auto order = [&](const std::string& name) {
    Order(stage, name, {});
    other.Run(1s);
  };
  order("Begin");
  CHECK(member.Read(member.Find("Crier"), "Plan") == Value{"secret one"});
  CHECK_THAT(other.stream, !Mentions("DCBA"));
  order("Visit");
  order("Expel");
  CHECK(member.Read(member.Find("Crier"), "Plan") == Value{"secret two"});
  CHECK_THAT(other.stream, Mentions("shared") && Mentions("DCBA") && !Mentions("secret"));
}

TEST_CASE("A player reads an audience's properties only while it is in the audience and near") {
  Stage stage(CrierGame(R"(
    function T:Join(client) self.crier.Plan = 'north' client:JoinAudience('red') end
    function T:Leave(client) client:LeaveAudience('red') self.crier.Plan = '' end
    function T:Blink(client) self:Leave(client) Throng.After(0, function() client:JoinAudience('red') end) end
    function T:Go(client) client:SetCaps(0, 0) end)"));
  Viewer& viewer = stage.Join();
  const ActorId crier = viewer.Find("Crier");
  CHECK(!viewer.Read(crier, "Plan"));
  Order(stage, "Join");
  CHECK(viewer.Read(crier, "Plan") == Value{"north"});
  Order(stage, "Leave");
  CHECK(!viewer.Read(crier, "Plan"));
  Order(stage, "Join");
  Order(stage, "Blink");
  CHECK(viewer.Read(crier, "Plan") == Value{""});

  viewer.link.up.loss = viewer.link.down.loss = 1;
  stage.Run(11s);
  const bool stays = GENERATE(true, false);
  Order(stage, stays ? "Join" : "Leave");
  viewer.link.up.loss = viewer.link.down.loss = 0;
  stage.RunUntil([&] { return !viewer.client.IsReconnecting(); });
  CHECK(viewer.Read(crier, "Plan") == (stays ? std::optional<Value>("north") : std::nullopt));
  Order(stage, "Go");
  CHECK(!viewer.Read(crier, "Plan"));
}

TEST_CASE("A wrong use of reach or of an audience names its cause") {
  const auto [toml, complaint] = GENERATE(table<std::string, std::string>(
      {{"Rpcs.A = { Kind = 'Client', Reach = 'Everyone' }", "only a Multicast"},
       {"Properties.A = { Type = 'bool', Level = 'Midground', VisibleTo = 'Audience' }", "for an audience"},
       {"Properties.A = { Type = 'bool', OwnerOnly = true, VisibleTo = 'Audience' }", "give only one"}}));
  CHECK_THAT(ErrorOf(LoadGameOf(SmallGame(toml))), Mentions(complaint));

  Stage stage(CrierGame("function T:OnJoin(client) for i = 1, 65 do client:JoinAudience('a' .. i) end end"));
  stage.Join();
  CHECK_THAT(stage.log, Mentions("at most 64 audiences"));
}

}  // namespace throng
