#include "tests/support/moves.h"

namespace throng {
namespace {

// An ability that plays Wave, which takes a second, and prints what it is told and at which tenth of that.
GameFiles WavingGame(const std::string& options, const std::string& before = "") {
  return MovesGame(
      {{"Custom.lua",
        R"(local start local function say(what) return function() print(what .. " " .. math.floor((Throng.GetTime() - start) * 10 + 0.4)) end end function T:OnEnd(_, ending) say("end " .. ending)() end function T:ExecuteRemote(e) start = Throng.GetTime() )" +
            before +
            R"( say("returned " .. e:PlayMontageAndWait("Wave", { OnBlendOut = say("blend out"), OnCompleted = say("completed"), OnInterrupted = say("interrupted"), OnCancelled = say("cancelled"), )" +
            options + " }))() end"}});
}

// What the server printed, and how the montage ended for a viewer.
std::pair<std::string, std::string> Outcome(const GameFiles& game) {
  Stage stage(game);
  const ActorId actor = SpawnDummy(stage, At(2));
  const Viewer& viewer = stage.Join();
  ExecuteOnServer(stage, actor, "Custom");
  stage.Run(3s);
  const Lines story = StoryOf(viewer, actor);
  const auto end = std::ranges::find_if(
      story, [](const std::string& line) { return line == "completed" || line == "stopped"; });
  return {ReplaceAll(ReplaceAll(stage.log, "Custom.lua:1: ", ""), "\n", ", "),
          end != story.end() ? *end : "none"};
}

std::pair<std::string, std::string> OutcomeWith(const std::string& options, const std::string& meddling,
                                                double after = 0.3) {
  return Outcome(
      WavingGame(options, "Throng.After(" + FormatNumber(after) + ", function() " + meddling + " end)"));
}

}  // namespace

TEST_CASE("A montage blends out and completes unless something interrupts it") {
  using Told = std::pair<std::string, std::string>;
  CHECK(Outcome(WavingGame("")) ==
        Told{"blend out 7, completed 10, returned completed 10, end finished 10, ", "completed"});
  CHECK(Outcome(WavingGame("Rate = 2, StartTime = 0.2")) ==
        Told{"blend out 3, completed 4, returned completed 4, end finished 4, ", "completed"});
  CHECK(OutcomeWith("", "self:GetOwner():PlayMontage('Speech')") ==
        Told{"interrupted 3, returned interrupted 3, end interrupted 3, ", "stopped"});
  CHECK(OutcomeWith("", "self:GetOwner():PlayMontage('Wave')", 0.8) ==
        Told{"blend out 7, interrupted 8, returned interrupted 8, end interrupted 8, ", "stopped"});
  CHECK(OutcomeWith("", "self:GetOwner():ApplyEffect('Stun')") ==
        Told{"interrupted 3, end interrupted 3, ", "stopped"});
  CHECK(OutcomeWith("", "self:GetOwner():Destroy()") ==
        Told{"interrupted 3, end owner_destroyed 3, ", "none"});
}

TEST_CASE("A montage may outlive an ability that finishes but never one that is cancelled") {
  using Told = std::pair<std::string, std::string>;
  CHECK(OutcomeWith("", "e:Finish()") == Told{"interrupted 3, end finished 3, ", "stopped"});
  CHECK(OutcomeWith("StopWhenAbilityEnds = false", "e:Finish()") == Told{"end finished 3, ", "completed"});
  for (const char* options : {"", "StopWhenAbilityEnds = false"})
    CHECK(OutcomeWith(options, "e:Cancel()") == Told{"cancelled 3, end cancelled 3, ", "stopped"});
}

TEST_CASE("A montage is rewound to an earlier point while it plays and after it has ended") {
  const std::string after = GENERATE("0.8", "1.5");
  Stage stage(MovesGame(
      {{"player.lua", "function T:OnMontageEvent(name) print(name) end"},
       {"Custom.lua",
        "function T:ExecuteRemote() local actor = self:GetOwner() actor:PlayMontage('Dash') Throng.After(" +
            after +
            ", function() assert(actor:RewindMontage(0.2)) assert(select(3, actor:GetMontage()) == 0.2) end) "
            "end"}}));
  const Viewer& owner = stage.Join();
  const Viewer& watcher = stage.Join();
  const ActorId pawn = owner.client.Pawn();
  stage.Run(500ms);
  ExecuteOnServer(stage, pawn, "Custom");
  stage.Run(4s);

  CHECK(ReplaceAll(stage.log, "player.lua:1: ", "") ==
        (after == "0.8" ? "Off\nMid\nMid\nLate\n" : "Off\nMid\nLate\nMid\nLate\n"));
  const Lines expected =
      after == "0.8"
          ? Lines{"start Dash", "Off", "Mid", "section Default", "Mid", "blend out", "Late", "completed"}
          : Lines{"start Dash", "Off", "Mid",       "blend out", "Late",     "completed",
                  "start Dash", "Mid", "blend out", "Late",      "completed"};
  CHECK(StoryOf(watcher, pawn) == expected);
  CHECK(std::ranges::count(StoryOf(owner, pawn), "Mid") == 2);
  CHECK(owner.client.GetPose(pawn) == stage.GetWorld().PoseOf(pawn));
}

TEST_CASE("A script chooses sections and stops a montage with a blend of its own") {
  Stage stage(MovesGame({{"Custom.lua", R"(function T:ExecuteRemote(e) local actor = self:GetOwner()
    actor:PlayMontage("Dance", { StartSection = "Spin" })
    e:WaitForDelay(0.5) assert(actor:SetNextSection("Step"))
    e:WaitForDelay(1) assert(actor:JumpToSection("Spin"))
    e:WaitForDelay(0.5) assert(actor:StopMontage(0.5) and not actor:StopMontage() and not actor:GetMontage())
  end)"}}));
  const ActorId actor = SpawnDummy(stage, At(2));
  const Viewer& viewer = stage.Join(FarLink());
  ExecuteOnServer(stage, actor, "Custom");
  stage.Run(3s);
  CHECK(stage.log == "");
  CHECK(StoryOf(viewer, actor) == Lines{"start Dance", "section Step", "section Spin", "stopped"});
  CHECK(viewer.All<on::MontageEnded>().at(0).blend == 0.5);
}

TEST_CASE("A script steers an actor over the terrain") {
  GameFiles files = MovesGame({{"game.lua", R"(function T:OnStart() Throng.LoadMap("Yard")
    local dummy = Throng.Spawn("Dummy") dummy:SetMoveInput({ 9, 0, 0 })
    Throng.After(1, function() dummy:Jump() end)
    Throng.After(1.2, function() print(dummy:IsGrounded()) end)
    Throng.After(3, function() print(dummy:IsGrounded(), dummy:GetPosition().Z, Throng.GetFloorHeight({ 9, 0, 5 })) end)
  end)"}},
                              "[Maps.Yard]\nBoxes = [{ Position = [22, 0, 0], Size = [40, 4, 0.75] }]");
  Stage stage(files);
  stage.Run(4s);
  CHECK(stage.log == "game.lua:4: false\ngame.lua:5: true 0.75 0.75\n");
}

TEST_CASE("A script's mistake with a montage says what it was") {
  const auto error_of = [](const std::string& call) {
    return Stage(MovesGame({{"game.lua", "function T:OnStart() local dummy = Throng.Spawn('Dummy') dummy:" +
                                             call + " end"}}))
        .log;
  };
  CHECK_THAT(error_of("PlayMontage('Waev')"), Mentions("no montage \"Waev\""));
  CHECK_THAT(error_of("PlayMontage('Wave', { Rate = 0/0 })"), Mentions("Rate must be"));
  CHECK_THAT(error_of("PlayMontage('Wave', { StartTime = 1 })"),
             Mentions("not within the section Default of Wave"));
  CHECK_THAT(error_of("PlayMontage('Dance', { StartSection = 'X' })"),
             Mentions("Dance has no section \"X\""));
  CHECK_THAT(error_of("SetMoveInput({ 1/0, 0, 0 })"), Mentions("finite"));
}

TEST_CASE("An actor with a movement falls when it is spawned or moved into the air or loses its floor") {
  Stage stage(MovesGame({{"game.lua", R"(function T:OnStart() Throng.LoadMap("Yard")
    local dummies = { Throng.Spawn("Dummy", { Position = { 9, 0, 3 } }), Throng.Spawn("Dummy", { Position = { 0, 0, 3 } }), Throng.Spawn("Dummy", { Position = { 0, 9, 0 } }) }
    local function show() print(dummies[1]:GetPosition().Z, dummies[2]:GetPosition().Z, dummies[3]:GetPosition().Z) end
    Throng.After(0.5, function() dummies[3]:Teleport({ 0, 9, 3 }) end)
    Throng.After(2, function() show() Throng.UnloadMap("Yard") end)
    Throng.After(4, show)
  end)"}},
                        "[Maps.Yard]\nBoxes = [{ Size = [2, 2, 3] }]"));
  stage.Run(5s);
  CHECK(stage.log == "game.lua:3: 0.0 3.0 0.0\ngame.lua:3: 0.0 0.0 0.0\n");
}

TEST_CASE("A rewind into a hold waits there again") {
  Stage stage(MovesGame({{"game.lua", R"(function T:OnStart() local dummy = Throng.Spawn("Dummy")
    dummy:GrantAbility("Charge") dummy:ExecuteAbility("Charge") dummy:ReleaseAbility("Charge")
    Throng.After(1, function() dummy:RewindMontage(0.1) end)
    Throng.After(2, function() print((select(2, dummy:GetMontage()))) end)
  end)"}}));
  stage.Run(3s);
  CHECK(stage.log == "game.lua:4: Hold\n");
}

}  // namespace throng
