#include "tests/support/levels.h"

namespace throng {
namespace {

// The game moves its pawn itself, a frame at a time.
struct Claimant {
  explicit Claimant(const std::string& map, const std::string& more = "")
      : stage(LevelGame(map, "Movement.Mover = 'Owner'\n" + more)) {}

  void Claim(Real3 velocity, int frames) {
    for (int frame = 0; frame < frames; ++frame) {
      const Real3 at = ToReal(viewer.client.GetPose(viewer.client.Pawn()).value().position);
      REQUIRE(viewer.client.SetPose({Rounded(at + velocity * (1.0 * kUnitsPerMetre / kFramesPerSecond))}));
      stage.Step();
      farthest = {std::max(farthest.x, Place().x), 0, std::max(farthest.z, Place().z)};
    }
  }
  Real3 Place() { return PlaceOf(stage, viewer.client.Pawn()); }

  Stage stage;
  Viewer& viewer = stage.Join();
  Real3 farthest;
};

}  // namespace

TEST_CASE("No claim takes a pawn through a wall, a railing or a beam") {
  Claimant claimant(GENERATE("Boxes = [{ Position = [3, 0, 0], Size = [0.02, 9, 3] }]",
                             "Boxes = [{ Position = [3, 0, 0], Size = [0.02, 9, 0.7] }]",
                             "Boxes = [{ Position = [3, 0, 1.3], Size = [0.02, 9, 1] }]"));
  claimant.Claim({4}, 300);
  CHECK(claimant.farthest.x == Approx(2.95).margin(0.05));
  CHECK(SimulationOf(claimant.stage).Refused().poses > 0);
}

TEST_CASE("No claim takes a pawn through a floor or the ground") {
  const auto [map, floor] = GENERATE(table<std::string, double>(
      {{"", 0},
       {"Boxes = [{ Position = [0, 0, 5], Size = [9, 9, 0.1] }]\nSpawns = [{ Position = [0, 0, 6] }]",
        5.1}}));
  Claimant claimant(map);
  claimant.Claim({0, 0, -2}, 300);
  CHECK(claimant.Place().z > floor - 0.41);
}

TEST_CASE("A pawn that is claimed to fly or to hover is brought down, unless its type can fly") {
  Claimant climber("");
  climber.Claim({0, 0, 2}, 600);
  CHECK(climber.farthest.z < 2.5);

  Claimant glider("Boxes = [{ Size = [2, 2, 5] }]");
  glider.Claim({4}, 240);
  CHECK(glider.Place().z == 0);

  Claimant bird("", "Movement.CanFly = true");
  bird.Claim({0, 0, 2}, 600);
  CHECK(bird.Place().z > 19);
}

TEST_CASE("An owner that moves by the rules is never refused, in a level and over a bad link") {
  Stage stage(WithGameKey(LevelGame("Meshes = [{ File = '" THRONG_SOURCE_DIR
                                    "/config/arena/keep/keep.obj' }]\nRamps = [{ Position = [6, -2, 0], Size "
                                    "= [8, 5, 4], Yaw = 90 }]\nSpawns = [{ Position = [-10, 3, 4] }]",
                                    "Movement.Mover = 'Owner'"),
                          "SpawnRadius = 1"));
  const Viewer& viewer = stage.Join(FarLink(0.05, 20ms));
  Random random(GENERATE(1, 2, 3));
  for (int turn = 0; turn < 150; ++turn) {
    MoveInput input = Toward(random.Between(0, 360));
    input.jump = random.Chance(0.4);
    viewer.client.SetInput(input);
    stage.Run(DurationOfFrames(10 + random.Below(60)));
  }
  CHECK(SimulationOf(stage).Refused().poses == 0);
}

}  // namespace throng
