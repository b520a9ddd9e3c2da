#include "tests/support/levels.h"

namespace throng {
namespace {

GameFiles TriggerGame(const std::string& shape, const std::string& more = "") {
  return LevelGame(
      "Actors = [{ Type = 'Zone', Position = [10, 0, 0] }]",
      "Movement = {}\n[Types.Rock]\n[Types.Zone]\nScript = 'zone.lua'\nTrigger = " + shape,
      {{"zone.lua",
        "function T:OnEnter(other) print('enter', other:GetType(), #self:GetActorsInside()) " + more +
            " end function T:OnExit(other) print('exit', other:GetType(), other:IsValid()) end"}});
}

constexpr const char* kEntered = "enter Player 1";
constexpr const char* kLeft = "exit Player true";

}  // namespace

TEST_CASE("A trigger tells of each entry and exit once, by walking, teleporting or being destroyed") {
  Stage stage(TriggerGame(GENERATE("{ Size = [2, 2, 2] }", "{ Radius = 1 }")));
  stage.Run(GENERATE(0s, 3s));
  const ActorId zone = stage.GetWorld().Actors().front();
  const ActorId walker = SpawnAs(stage, "Player", At(8));
  SpawnAs(stage, "Rock", At(10));
  const auto after = [&](Duration time) {
    stage.Run(time);
    return TakePrints(stage);
  };
  BodiesOf(stage).Steer(walker, MoveInput::kFullTilt, 0);
  CHECK(after(500ms) == Lines{kEntered});
  CHECK(after(500ms) == Lines{kLeft});
  BodiesOf(stage).Steer(walker, 0, 0);

  SimulationOf(stage).Teleport(walker, At(5));
  CHECK(after(100ms).empty());
  SimulationOf(stage).Teleport(walker, At(10));
  CHECK(after(3s) == Lines{kEntered});
  SimulationOf(stage).Move(zone, At(20));
  CHECK(after(100ms) == Lines{kLeft});
  SimulationOf(stage).Move(zone, At(10));
  CHECK(after(100ms) == Lines{kEntered});
  SimulationOf(stage).GetLifecycle().Destroy(GENERATE(true, false) ? walker : zone);
  CHECK(after(1s) == Lines{kLeft});
}

TEST_CASE("An actor that crosses a thin trigger within a frame enters and leaves it") {
  Stage stage(TriggerGame("{ Size = [0.1, 2, 2] }"));
  const ActorId thrown = SpawnAs(stage, "Player", At(1));
  stage.Step();
  BodiesOf(stage).Push(thrown, At(300).position);
  stage.Run(1s);
  CHECK(TakePrints(stage) == Lines{"enter Player 1", "exit Player true"});
}

TEST_CASE("A trigger notices only its Types, and its hook may destroy what enters") {
  Stage stage(TriggerGame("{ Radius = 2, Types = ['Rock'] }", "other:Destroy()"));
  SpawnAs(stage, "Player", At(10));
  SpawnAs(stage, "Rock", At(10));
  stage.Run(1s);
  CHECK(TakePrints(stage) == Lines{"enter Rock 1", "exit Rock true"});
}

TEST_CASE("Triggers agree with a test of every pair, whatever moves, comes and goes") {
  Stage stage(SmallGame("[Types.Zone]\nTrigger = { Radius = 3, Types = ['Player'] }"));
  Random random(1);
  const auto anywhere = [&] { return At(random.Between(0, 30), random.Between(0, 30)); };
  std::vector<ActorId> actors;
  actors.reserve(120);
  for (int i = 0; i < 120; ++i) actors.push_back(SpawnAs(stage, i < 40 ? "Zone" : "Player", anywhere()));
  for (int frame = 0; frame < 600; ++frame) {
    const uint32_t chosen = random.Below(120);
    if (random.Chance(0.2)) {
      SimulationOf(stage).GetLifecycle().Destroy(actors[chosen]);
      actors[chosen] = SpawnAs(stage, chosen < 40 ? "Zone" : "Player", anywhere());
    } else {
      random.Chance(0.5) ? SimulationOf(stage).Teleport(actors[chosen], anywhere())
                         : SimulationOf(stage).Move(actors[chosen], anywhere());
    }
    stage.Step();
    const ActorId zone = actors[frame % 40];
    std::vector<ActorId> expected;
    std::copy_if(actors.begin() + 40, actors.end(), std::back_inserter(expected),
                 [&](ActorId actor) { return Length(PlaceOf(stage, actor) - PlaceOf(stage, zone)) <= 3; });
    std::ranges::sort(expected);
    REQUIRE(SimulationOf(stage).GetTriggers().ActorsIn(zone) == expected);
  }
}

}  // namespace throng
