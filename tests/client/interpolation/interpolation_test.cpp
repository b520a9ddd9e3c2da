#include "tests/support/arena.h"
#include "tests/support/moves.h"

namespace throng {
namespace {

constexpr double kRunnersStride = 5.0 / kFramesPerSecond;

// An actor that the server runs along +Y at 5 m/s, and how a viewer draws it.
struct Passerby {
  Passerby(Stage& on, const Viewer& seen_by) : stage(on), viewer(seen_by), actor(stage.Spawn(At(3))) {
    stage.each_frame = [this] {
      y += speed / kFramesPerSecond;
      stage.GetWorld().SetPose(actor, {At(3, y).position, FromDegrees(90)});
    };
    stage.Run(3s);
  }

  double DrawnY() const { return ToMetres(viewer.client.GetPose(actor).value().position.y); }

  // The least and the most that it moved in a frame.
  std::pair<double, double> Watch(Duration time) const {
    std::vector<double> strides;
    for (int64_t frames = FrameAt(time).value; frames > 0; --frames) {
      const double before = DrawnY();
      stage.Step();
      strides.push_back(DrawnY() - before);
    }
    return {std::ranges::min(strides), std::ranges::max(strides)};
  }

  Stage& stage;
  const Viewer& viewer;
  ActorId actor;
  double y = 0;
  double speed = 5;
};

// The mean distance between where an observer draws a fighter and where the server has it then, over the
// frames in which the fighter dodges or attacks.
double ObserversError(bool time_sensitive) {
  GameContent content = Arena::Content();
  for (MontageDefinition& montage : content.definition.montages) montage.time_sensitive &= time_sensitive;
  Arena arena({}, content);
  const Wizard fighter(arena);
  const Viewer& observer = arena.Join(FarLink(0.05, 20ms));
  arena.GetServer().GetSimulation().Teleport(observer.client.Pawn(), At(500));
  arena.Run(2s);

  Random random(1);
  double total = 0;
  int frames = 0;
  for (int step = 0; step < 60 * kFramesPerSecond; ++step) {
    if (random.Chance(0.05)) fighter.client.SetInput(Toward(random.Between(0, 360)));
    if (random.Chance(0.04))
      fighter.Execute(std::array{"Dodge", "LightAttack", "LightAttack", "HeavyAttack"}[random.Below(4)]);
    const bool plays = BodiesOf(arena).PlaybackOf(fighter.pawn).IsLive();
    const Pose drawn = observer.client.GetPose(fighter.pawn).value();
    const Pose before = arena.GetWorld().PoseOf(fighter.pawn);
    arena.Step();
    // Clients run half way between two frames.
    total += plays ? MetresBetween(drawn, Between(before, arena.GetWorld().PoseOf(fighter.pawn), 1, 2)) : 0;
    frames += plays ? 1 : 0;
  }
  REQUIRE(frames > 1000);
  return total / frames;
}

}  // namespace

TEST_CASE(
    "A far runner's drawn speed varies by under a tenth, it is drawn no later for that, and it rests where "
    "it is known to be") {
  Stage stage(WithCaps(0, 0));
  Passerby runner(stage, stage.Join(Link::Symmetric(100ms)));
  double squares = 0;
  double lag = 0;
  constexpr int kFrames = 6 * kFramesPerSecond;
  for (int frame = 0; frame < kFrames; ++frame) {
    squares += std::pow(runner.Watch(DurationOfFrames(1) + 1ms).first / kRunnersStride - 1, 2);
    lag += (runner.y - runner.DrawnY()) / kRunnersStride;
  }
  CHECK(std::sqrt(squares / kFrames) < 0.1);
  // Three frames on the way, and one more than a round in hand.
  CHECK(lag / kFrames < 3 + 11 + 1.5);

  runner.speed = 0;
  stage.Run(2s);
  CHECK(runner.DrawnY() == ToMetres(runner.viewer.client.Find(runner.actor)->pose.position.y));
}

TEST_CASE("An actor at any level is drawn moving evenly through loss and jitter") {
  const int level = GENERATE(0, 1, 2);
  Stage stage(WithCaps(level == 2 ? 1 : 0, level == 1 ? 1 : 0));
  const Passerby runner(stage, stage.Join(FarLink(0.05, 20ms)));
  REQUIRE(runner.viewer.LevelOf(runner.actor) == NameOf(static_cast<Level>(level)));

  const auto [least, most] = runner.Watch(20s);
  CAPTURE(level);
  CHECK(least >= (level == 0 ? -0.001 : kRunnersStride / 2));
  CHECK(most <= kRunnersStride * (level == 0 ? 4 : 1.5));
  CHECK(runner.y - runner.DrawnY() < 5 * (level == 0 ? 0.45 : 0.22));
}

TEST_CASE("The delay of drawing follows the jitter") {
  Stage stage;
  const Passerby runner(stage, stage.Join(FarLink()));
  const auto delay_with = [&](Duration jitter) {
    runner.viewer.link = FarLink(0, jitter);
    stage.Run(10s);
    return (runner.y - runner.DrawnY()) / 5;
  };
  const double calm = delay_with(0ms);
  CHECK(calm == Approx(0.13).margin(0.02));
  CHECK(delay_with(90ms) != Approx(calm).margin(0.005));
  CHECK(runner.Watch(5s).first > 0);
  CHECK(delay_with(0ms) == Approx(calm).margin(0.005));
}

TEST_CASE("A change of level makes no visible jump") {
  Stage stage;
  const Passerby runner(stage, stage.Join(FarLink(0, 10ms)));
  for (const Caps caps : {Caps{0, 1}, Caps{0, 0}, Caps{0, 1}, Caps{1, 0}, Caps{0, 0}, Caps{1, 0}}) {
    REQUIRE(runner.viewer.client.ChangeRelevancy(relevancy::SetCaps{kProximityBased, caps}));
    const auto [least, most] = runner.Watch(1550ms);
    CAPTURE(caps.foreground, caps.midground);
    CHECK(least >= 0);
    CHECK(most <= 2 * kRunnersStride);
    CHECK(runner.viewer.client.GetPose(runner.actor)->yaw == FromDegrees(90));
  }
  CHECK(runner.viewer.All<on::LevelChanged>().size() >= 6);
}

TEST_CASE("An actor is extrapolated a short way when nothing comes and is drawn where it stops") {
  const int level = GENERATE(0, 2);
  Stage stage(WithCaps(level == 2 ? 1 : 0, 0));
  Passerby runner(stage, stage.Join());
  const auto heard = [&] { return ToMetres(runner.viewer.client.Find(runner.actor)->pose.position.y); };

  runner.viewer.link.down.loss = 1;
  double furthest = 0;
  for (int frame = 0; frame < 60; ++frame) {
    stage.Step();
    furthest = std::max(furthest, runner.DrawnY() - heard());
  }
  CHECK(furthest == Approx(level == 0 ? 2.5 : 0.5).epsilon(0.41));

  runner.viewer.link.down.loss = 0;
  stage.Run(3s);
  runner.speed = 0;
  for (int frame = 0; frame < 200; ++frame) {
    stage.Step();
    REQUIRE(runner.DrawnY() < runner.y + 0.3);
  }
  CHECK(runner.DrawnY() == heard());
  CHECK(heard() == Approx(runner.y).margin(0.25));
}

TEST_CASE("A teleport is drawn as one jump at every level") {
  const int level = GENERATE(0, 1, 2);
  Stage stage(WithCaps(level == 2 ? 1 : 0, level == 1 ? 1 : 0));
  Passerby runner(stage, stage.Join(FarLink(0.05, 20ms)));
  runner.speed = 0;
  stage.Run(4s);
  runner.y += 2;
  stage.GetWorld().Teleport(runner.actor, At(3, runner.y));
  CHECK(runner.Watch(2s) == std::pair(0.0, 2.0));
}

TEST_CASE("Time-sensitive playback at least halves an observer's error against a fighter") {
  const double without = ObserversError(false);
  const double with = ObserversError(true);
  CAPTURE(without, with);
  CHECK(with <= without / 2);
}

}  // namespace throng
