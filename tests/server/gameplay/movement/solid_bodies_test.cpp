#include "tests/support/levels.h"

namespace throng {

TEST_CASE("A player cannot run through a solid boss, and does through one that is not") {
  const bool is_solid = GENERATE(true, false);
  const std::string mover = GENERATE("Server", "Owner");
  Stage stage(SmallGame("Movement.Mover = '" + mover +
                        "'\n[Types.Boss]\nMovement = { Radius = 1.5, Height = 4 }\n" +
                        (is_solid ? "Solid = true" : "")));
  const ActorId boss = SpawnAs(stage, "Boss", At(5, 0.1));
  const Viewer& viewer = stage.Join(FarLink());
  viewer.client.SetInput(Toward(0));
  double nearest = HUGE_VAL;
  stage.each_frame = [&] {
    nearest = std::min(nearest, Length(PlaceOf(stage, viewer.client.Pawn()) - PlaceOf(stage, boss)));
  };
  stage.Run(4s);
  CHECK((is_solid ? nearest > 1.6 && nearest < 1.85 : nearest < 0.2));
  CHECK(stage.GetWorld().PoseOf(boss).position == At(5, 0.1).position);
}

TEST_CASE("A huddle of solid actors spreads out, within its walls, and comes to rest") {
  Stage stage(
      LevelGame("Boxes = [{ Position = [2, 0, 0], Size = [0.1, 99, 3] }]", "Movement = {}\nSolid = true"));
  std::vector<ActorId> huddle;
  huddle.reserve(100);
  for (int i = 0; i < 100; ++i) huddle.push_back(SpawnAs(stage, "Player", {}));
  stage.Run(20s);
  const Real3 resting = PlaceOf(stage, huddle.front());
  stage.Run(1s);
  CHECK(Length(PlaceOf(stage, huddle.front()) - resting) < 0.01);
  double nearest = HUGE_VAL;
  for (const ActorId actor : huddle) {
    REQUIRE(PlaceOf(stage, actor).x < 1.61);
    for (const ActorId other : huddle)
      nearest = std::min(nearest,
                         actor == other ? HUGE_VAL : Length(PlaceOf(stage, actor) - PlaceOf(stage, other)));
  }
  CHECK(nearest > 0.55);
}

}  // namespace throng
