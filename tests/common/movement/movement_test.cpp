#include <rapidcheck.h>

#include "tests/support/levels.h"

namespace throng {
namespace {

// A pawn with the default tuning, on one map.
struct Runner {
  explicit Runner(const std::string& map, const std::string& movement = "{}", const std::string& mesh = "") {
    const Result<GameContent> content =
        LoadGameOf(LevelGame(map, "Movement = " + movement, {}, {{"m.obj", mesh}}));
    if (!content) FAIL(content.GetError().message);
    game = content->definition;
  }

  void Go(const MoveInput& input, double seconds) {
    std::vector<Firing> fired;
    for (int step = 0; step < StepsOf(seconds); ++step) {
      StepBody(game, game.types.front(), input, true, body, fired);
      airborne += body.motion.grounded ? 0 : 1;
      peak = std::max(peak, Z());
    }
  }

  double X() const { return ToMetres(body.motion.pose.position.x); }
  double Y() const { return ToMetres(body.motion.pose.position.y); }
  double Z() const { return ToMetres(body.motion.pose.position.z); }

  GameDefinition game;
  Body body{.loaded_maps = 1};
  int airborne = 0;
  double peak = 0;
};

}  // namespace

TEST_CASE("A pawn walks up a step and is stopped by a higher one until it jumps") {
  Runner runner(
      "Boxes = [{ Position = [4, 0, 0], Size = [4, 4, 0.35] }, { Position = [26, 0, 0], Size = [40, 4, 1.1] "
      "}]");
  runner.Go(Toward(0), 3);
  CHECK(runner.X() == Approx(6 - 0.35).margin(0.01));
  CHECK(runner.Z() == 0.35);
  CHECK(runner.airborne == 0);

  runner.Go({.x = MoveInput::kFullTilt, .jump = true}, 0.1);
  runner.Go(Toward(0), 2);
  CHECK(runner.X() > 10);
  CHECK(runner.Z() == 1.1);
}

TEST_CASE("A pawn slides along a wall with the part of its speed that goes that way") {
  Runner runner("Boxes = [{ Position = [3, 0, 0], Size = [2, 200, 3] }]");
  runner.Go(Toward(45), 2);
  const double start = runner.Y();
  runner.Go(Toward(45), 1);
  CHECK(runner.X() == Approx(2 - 0.35).margin(0.01));
  CHECK(runner.Y() - start == Approx(5 / std::sqrt(2)).margin(0.1));
}

TEST_CASE("A pawn follows a ramp up and down and cannot climb one that is too steep") {
  Runner gentle("Ramps = [{ Position = [6, 0, 0], Size = [10, 4, 5] }]");
  gentle.Go(Toward(0), 1.5);
  CHECK(gentle.Z() == Approx((gentle.X() - 1) / 2).margin(0.2));
  CHECK(gentle.Z() > 2);
  gentle.Go(Toward(180), 3);
  CHECK(gentle.Z() == 0);
  CHECK(gentle.airborne == 0);

  Runner steep("Ramps = [{ Position = [6, 0, 0], Size = [10, 4, 5] }]", "{ MaxSlope = 20 }");
  steep.Go(Toward(0), 3);
  CHECK(steep.peak < 0.2);
}

TEST_CASE("A pawn keeps to a heightfield and slides off its cliffs") {
  Runner runner(
      "Heightfield = { Origin = [0, -5, 0], CellSize = 10, Heights = [[0, -2, 2, 40], [0, -2, 2, 40]] }");
  runner.Go(Toward(0), 2);
  CHECK(runner.Z() == Approx(-0.2 * runner.X()).margin(0.01));
  runner.Go(Toward(0), 5);
  CHECK(runner.X() == Approx(20).margin(0.2));

  runner.body.motion = {At(25, 0, 30), {}, false};
  runner.Go({}, 8);
  CHECK(runner.X() == Approx(20).margin(1));
  CHECK(runner.body.motion.grounded);
}

TEST_CASE("A jump ends at a ceiling") {
  Runner runner("Boxes = [{ Position = [0, 0, 2.2], Size = [9, 9, 0.1] }]");
  runner.Go({.jump = true}, 0.1);
  runner.Go({}, 1);
  CHECK(runner.peak == Approx(0.4).margin(0.001));
  CHECK(runner.Z() == 0);
}

TEST_CASE("No inputs and no impulse take a pawn out of a closed room or into its pillar") {
  const Runner room(
      R"(Boxes = [{ Position = [5, 0, 0], Size = [0.05, 11, 9] }, { Position = [-5, 0, 0], Size = [0.05, 11, 9] },
    { Position = [0, 5, 0], Size = [11, 0.05, 9] }, { Position = [0, -5, 0], Size = [11, 0.05, 9] },
    { Position = [0, 0, 6], Size = [11, 11, 0.05] }, { Position = [2, 2, 0], Size = [1, 1, 9], Yaw = 30 }]
    Ramps = [{ Position = [-3, -3, 0], Size = [3, 2, 2], Yaw = 200 }])");
  CHECK(rc::check([&](uint64_t seed) {
    Random random(seed);
    Runner runner = room;
    for (int turn = 0; turn < 40; ++turn) {
      const auto speed = [&] { return FromMetres(random.Between(-100, 100)); };
      if (random.Chance(0.3)) AddImpulse(runner.game.types.front(), {speed(), speed(), speed()}, runner.body);
      MoveInput input = Toward(random.Between(0, 360));
      input.jump = random.Chance(0.3);
      runner.Go(input, 0.2);
      RC_ASSERT(std::max(std::abs(runner.X()), std::abs(runner.Y())) < 4.7);
      RC_ASSERT(runner.Z() >= 0 && runner.Z() <= 4.2);
      RC_ASSERT(std::hypot(runner.X() - 2, runner.Y() - 2) > 0.8);
    }
  }));
}

TEST_CASE("On flat ground a pawn moves the same whether or not anything solid is near") {
  Runner alone("");
  Runner within(
      "Boxes = [{ Position = [900, 900, 0], Size = [1, 1, 900] }, { Position = [-900, -900, 0], Size = [1, "
      "1, 1] }]");
  Random random(1);
  for (int turn = 0; turn < 300; ++turn) {
    MoveInput input = Toward(random.Between(0, 360), random.Fraction());
    input.jump = random.Chance(0.2);
    const Vec3 push =
        random.Chance(0.1)
            ? At(random.Between(-20, 20), random.Between(-20, 20), random.Between(-9, 9)).position
            : Vec3{};
    for (Runner* runner : {&alone, &within}) {
      AddImpulse(runner->game.types.front(), push, runner->body);
      runner->Go(input, 0.15);
    }
    REQUIRE(alone.body.motion == within.body.motion);
  }
}

TEST_CASE("A pawn takes no step that would put its head into a ceiling") {
  Runner runner(
      "Boxes = [{ Position = [4, 0, 0], Size = [4, 4, 0.3] }, { Position = [0, 0, 1.95], Size = [20, 20, "
      "0.2] }]");
  runner.Go(Toward(0), 2);
  CHECK(runner.X() == Approx(2 - 0.35).margin(0.01));
  CHECK(runner.peak == 0);
}

TEST_CASE("A pawn that is put inside blocks gets out") {
  Runner runner(GENERATE(
      "Boxes = [{ Position = [-0.9, 0, 0], Size = [2, 6, 9] }, { Position = [0.9, 0, 0], Size = [2, 6, 9] }]",
      "Boxes = [{ Size = [3, 3, 3], Pitch = 20, Yaw = 10, Position = [0, 0, -0.5] }]"));
  runner.Go({}, 2);
  CHECK(std::max(std::hypot(runner.X(), runner.Y()), runner.Z()) > 1.8);
  const Vec3 freed = runner.body.motion.pose.position;
  runner.Go(Toward(ToDegrees(YawOf(freed).value_or(0))), 2);
  CHECK(ExactDistance(runner.body.motion.pose.position, freed) > FromMetres(8));
}

TEST_CASE("A pawn crosses from a ramp onto the box at its top, at any slope that it can walk") {
  const std::string height = GENERATE("1", "2.5", "3.9");
  Runner runner("Ramps = [{ Position = [4, 0, 0], Size = [4, 4, " + height +
                    "] }]\nBoxes = [{ Position = [26, 0, 0], Size = [40, 4, " + height + "] }]",
                "{ StepHeight = 0.1 }");
  runner.Go(Toward(0), 3);
  CHECK(runner.X() > 13);
  CHECK(runner.Z() == std::stod(height));
  CHECK(runner.airborne == 0);
}

TEST_CASE("A jump up a slope clears it by about as much as one on the flat") {
  Runner runner("Ramps = [{ Position = [21, 0, 0], Size = [40, 4, 30] }]");
  runner.Go(Toward(0), 1.5);
  double clearance = 0;
  for (int step = 0; step < 60; ++step) {
    runner.Go({.x = MoveInput::kFullTilt, .jump = step == 0}, 1.0 / 60);
    clearance = std::max(clearance, runner.Z() - (runner.X() - 1) * 0.75);
  }
  CHECK(clearance == Approx(1.05).margin(0.15));
}

TEST_CASE("A pawn climbs and descends the stairs of a mesh without leaving them") {
  ObjText stairs;
  for (int step = 0; step < 12; ++step) stairs.Box({2 + 0.28 * step, -2, 0}, {30, 2, 0.2 * (step + 1)});
  Runner runner("Meshes = [{ File = 'm.obj' }]", "{}", stairs.Text());
  runner.Go(Toward(5), 2);
  CHECK(runner.X() > 9);
  CHECK(runner.Z() == 2.4);
  runner.Go(Toward(185), 3);
  CHECK(runner.Z() == 0);
  CHECK(runner.airborne == 0);
}

TEST_CASE("A jump does not undo an upward impulse") {
  Runner runner("Boxes = [{ Position = [90, 0, 0], Size = [1, 1, 1] }]");
  AddImpulse(runner.game.types.front(), At(0, 0, 20).position, runner.body);
  runner.Go({.jump = true}, 1);
  CHECK(runner.Z() > 15);
}

}  // namespace throng
