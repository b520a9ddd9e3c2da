#include "tests/support/spells.h"

namespace throng {

TEST_CASE("The server starts an execution through HandleExecute and the owner gets it like any viewer") {
  Stage stage(SpellGame({{"game.lua", R"(function T:OnJoin(client)
      Throng.After(1, function()
        print(client:GetPawn():ExecuteAbility("Shout", nil, { Words = "hi" }))
        print(client:GetPawn():ExecuteAbilityById(Throng.FindAbility("Strike")))
      end) end)"},
                         {"Shout.lua", R"(function T:HandleExecute(target, parameters)
      self.count = (self.count or 0) + 1
      Throng.After(0.5, function() print(self:ConfirmExecute(target, { Words = parameters.Words .. "!", At = self:GetOwner() })) end)
    end
    function T:ExecuteRemote(execution) print(self:GetName(), self.count, self:IsOnClient(), execution.Parameters.Words, execution.Target:IsValid()) end)"}}));
  Wizard owner(stage);
  stage.Run(1200ms);
  CHECK(owner.diary.empty());
  stage.Run(1s);
  CHECK(stage.log ==
        "game.lua:3: true\ngame.lua:4: false missing_tag\nShout.lua:5: Shout 1 false hi! false\nShout.lua:3: "
        "true\n");
  CHECK(owner.diary == Lines{"Shout remote", "Shout finished"});
  CHECK(owner.viewer.All<on::AbilityExecuted>().at(0).parameters ==
        Record{{"Words", "hi!"}, {"At", owner.pawn}});
  CHECK(owner.viewer.All<on::AbilityJudged>().empty());
}

TEST_CASE("A script's CanExecute that says no or fails stops the execution and nothing is forwarded") {
  const auto [body, verdict] =
      GENERATE(table<std::string, std::string>({{"return target:GetActor():GetType() == 'Rock'", "accepted"},
                                                {"return false", "cannot_execute"},
                                                {"", "cannot_execute"},
                                                {"error('x')", "cannot_execute"},
                                                {"target:GetActor():Destroy() return true", "bad_target"}}));
  Stage stage(SpellGame({{"Mark.lua", "function T:CanExecute(target) " + body + " end"}}));
  const ActorId rock = stage.Spawn(At(1), "Rock");
  Wizard caster(stage);
  Wizard other(stage);
  REQUIRE(caster.Execute("Mark", {{rock}}) == "accepted");
  stage.Run(300ms);
  CHECK(caster.LastVerdict() == verdict);
  CHECK(other.diary.empty() == (verdict != "accepted"));
}

TEST_CASE("A script waits for the sync time and a delay and an event") {
  Stage stage(SpellGame({{"game.lua", R"(function T:OnStart()
      local caster = Throng.Spawn("Player")
      caster:ExecuteAbility("Nova")
      for _, seconds in ipairs({ 0.2, 2 }) do Throng.After(seconds, function() caster:SendEvent("go") end) end
    end)"},
                         {"Nova.lua", R"(function T:ExecuteRemote(execution)
      local function note() print(Throng.GetTime(), execution:GetRemainingSyncTime(), execution:GetTimeSinceSyncTime(), self:GetOwner():GetAttribute("Health")) end
      note() execution:WaitForSync() note() execution:WaitForSync()
      execution:WaitForDelay(0.25) note() execution:WaitForEvent("go") note()
    end)"}}));
  stage.Run(3s);
  CHECK(ReplaceAll(stage.log, "Nova.lua:2: ", "") ==
        "0.0 0.5 -0.5 100.0\n0.5 0.0 0.0 90.0\n0.75 0.0 0.25 90.0\n2.0 0.0 1.5 90.0\n");
}

TEST_CASE("An execution that ends itself or fails runs its cleanup once and never goes on") {
  const auto [body, log] = GENERATE(table<std::string, std::string>(
      {{"execution:Cancel() execution:Cancel()", "cancelled"},
       {"self:GetOwner():CancelAbility('Charge')", "cancelled"},
       {"self:GetOwner():Destroy()", "owner_destroyed"},
       {"self:GetOwner():RemoveAbility('Charge')", "interrupted"},
       {"error('oops', 0)", "oops (in ExecuteRemote)\ninterrupted"},
       {"coroutine.yield()", "a hook cannot yield (in ExecuteRemote)\ninterrupted"},
       {"coroutine.wrap(execution.WaitForRelease)(execution)",
        "an execution can wait only in its own ExecuteRemote (in ExecuteRemote)\ninterrupted"},
       {"while true do execution:WaitForSync() end",
        "the call has used up its 1000000 instructions (Scripts.MaxInstructions) (in "
        "ExecuteRemote)\ninterrupted"}}));
  Stage stage(SpellGame({{"Charge.lua",
                          "function T:OnEnd(_, ending) print(ending) end function T:ExecuteRemote(execution) "
                          "execution:WaitForDelay(0) " +
                              body + " execution:WaitForDelay(0) print('went on') end"}}));
  Wizard caster(stage);
  REQUIRE(caster.Execute("Charge") == "accepted");
  stage.Run(1s);
  CHECK(ReplaceAll(stage.log, "Charge.lua:1: ", "") == log + "\n");
  CHECK(std::ranges::count(caster.diary, "Charge " + log.substr(log.find('\n') + 1)) == 1);
}

TEST_CASE("An actor's oldest execution is interrupted once it has too many") {
  Stage stage(
      SpellGame({{"Dash.lua", "function T:ExecuteRemote(execution) execution:WaitForRelease() end"}}));
  Wizard caster(stage);
  for (size_t i = 0; i < Abilities::kMaxRunsOfActor + 3; ++i) REQUIRE(caster.Execute("Dash") == "accepted");
  stage.Run(500ms);
  CHECK(std::ranges::count(caster.diary, "Dash interrupted") == 3);
}

TEST_CASE("A script uses attributes and effects and tags and grants and items and hears of changes") {
  Stage stage(SpellGame(
      {{"player.lua",
        R"(function T:OnAttributeChanged(name, old) print(name, old, self:GetAttribute(name), self:GetAttributeBase(name)) end
    function T:OnTagChanged(tag, present) if tag == "State" then print(tag, present) end end
    function T:OnBeginPlay()
      self:ApplyEffect("Hurt", { Scale = 2.5 })
      self:SetAttributeBase("Mana", 999)
      print(self:ApplyEffect("Braced"), self:GetStacks("Braced"), self:HasTag("State"))
      self:RemoveEffect("Braced")
      print(self:GiveItem("Wand"), self:GiveItem("Wand"), self:GetItem(2), self:HasAbility("Spark"))
      self:Equip(3) self:GrantAbility("Spark", "quest") self:ExecuteAbility("Spark") self:RemoveItem(3)
      print(self:GetEquipped(), self:HasAbility("Spark"), self:GetCooldownLeft("Spark"))
      self:Equip(1)
      self:AddImpulse({ 10, 0, 0 })
    end)"}}));
  Wizard owner(stage);
  CHECK(stage.log ==
        "player.lua:1: Health 100.0 75.0 75.0\nplayer.lua:1: Speed 5.0 2.5 5.0\nplayer.lua:2: State "
        "true\nplayer.lua:6: true 1 true\n"
        "player.lua:1: Speed 2.5 5.0 5.0\nplayer.lua:2: State false\nplayer.lua:8: 3 false Torch "
        "false\nplayer.lua:10: 0 true 0.5\n");
  stage.Run(1s);
  CHECK(owner.viewer.All<on::AimingChanged>().at(0).ability == owner.Id("Spark"));
  CHECK(ToMetres(owner.client.Find(owner.pawn)->pose.position.x) == Approx(2.5).margin(0.1));
}

TEST_CASE("A hook that undoes a change is not told of the rest of it") {
  const Stage stage(SpellGame(
      {{"game.lua", "function T:OnStart() Throng.Spawn('Player'):ApplyEffect('Stun') end"},
       {"player.lua",
        "function T:OnTagChanged(tag, present) print(tag, present) self:RemoveEffect('Stun') end"}}));
  CHECK(stage.log == "player.lua:1: State true\nplayer.lua:1: State false\n");
}

TEST_CASE(
    "Executions share an effect's stacks and an effect applied again is the newest and keeps each scale") {
  GameFiles files = SpellGame(
      {{"Charge.lua",
        "function T:ExecuteRemote(execution) self.first = self.first or execution execution:WaitForRelease() "
        "end\n"
        "function T:HandleExecute() if self.first then self.first:Cancel() end self:ConfirmExecute() "
        "self:ConfirmExecute() end"},
       {"game.lua", R"(function T:OnStart() local p, q = Throng.Spawn("Player"), Throng.Spawn("Player")
        p:ExecuteAbility("Charge") p:ExecuteAbility("Charge")
        for _, effect in ipairs({ "One", "Two", "One" }) do p:ApplyEffect(effect) end
        for _, scale in ipairs({ 1, 1, 0.1 }) do q:ApplyEffect("Fast", { Scale = scale }) end
        print(p:GetStacks("Charging"), p:GetAttribute("Speed"), q:GetAttribute("Speed"))
      end)"}},
      R"(
    [Effects.One]
    Duration = 9
    Modifiers = [{ Attribute = "Speed", Override = 1 }]
    [Effects.Two]
    Duration = 9
    Modifiers = [{ Attribute = "Speed", Override = 2 }]
    [Effects.Fast]
    Duration = 9
    MaxStacks = 3
    Modifiers = [{ Attribute = "Speed", Add = 5 }])");
  CHECK(Stage(files).log == "game.lua:5: 1 1.0 15.5\n");
}

TEST_CASE("ExecuteAbility returns its own verdict even if its hook executes another ability") {
  const Stage stage(SpellGame(
      {{"game.lua", "function T:OnStart() print(Throng.Spawn('Player'):ExecuteAbility('Mark')) end"},
       {"Mark.lua",
        "function T:HandleExecute() self:ConfirmExecute() self:GetOwner():ExecuteAbility('Dash') end"},
       {"Dash.lua", "function T:HandleExecute() self:ConfirmExecute() end"}}));
  CHECK(stage.log == "game.lua:1: false bad_target\n");
}

TEST_CASE("When the server puts an item away its ability is deactivated even if it stays granted") {
  Stage stage(SpellGame({{"player.lua",
                          "function T:OnBeginPlay() self:GrantAbility('Spark') self:After(2, function() "
                          "self:Equip(0) end) end"}}));
  Wizard owner(stage);
  REQUIRE(owner.client.Equip(1));
  stage.Run(3s);
  CHECK(owner.diary == Lines{"Spark activate", "Spark deactivate"});
}

}  // namespace throng
