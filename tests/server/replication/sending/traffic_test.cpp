// How much is sent, and how often. All of it is on virtual time, so none of it depends on the machine.
#include "server/crowd/plaza.h"
#include "tests/support/catch.h"
#include "tests/support/games.h"
#include "tests/support/vectors.h"
#include "tools/harness/rate_meter.h"

namespace throng {
namespace {

struct Measured {
  PerLevel<double> hz;
  double kbit = 0;
};

Measured Measure(Stage& stage, const Viewer& viewer, Duration time) {
  RateMeter meter(viewer.client, stage.GetHarness().Now());
  const uint64_t before = viewer.BytesReceived();
  for (int64_t frame = 0; frame < FrameAt(time).value; ++frame) {
    stage.Step();
    meter.Observe(stage.GetHarness().Now());
  }
  return {meter.Take(stage.GetHarness().Now()).Hz(),
          static_cast<double>(viewer.BytesReceived() - before) * 8 / 1000 / ToSeconds(time)};
}

}  // namespace

TEST_CASE("The levels bring fresh states at 60 and 30 and 6 Hz") {
  Stage stage(WithCaps(20, 100));
  stage.AddCrowd(1500);
  Viewer& viewer = stage.Join(Link::Symmetric(40ms));
  stage.Run(1s);
  viewer.link = Link::Symmetric(GENERATE(40ms, 100ms, 400ms));
  stage.Run(500ms);

  const PerLevel<double> hz = Measure(stage, viewer, 3s).hz;
  CHECK(hz.foreground == Approx(60).epsilon(0.02));
  CHECK(hz.midground == Approx(30).epsilon(0.02));
  CHECK(hz.background == Approx(6).epsilon(0.03));
}

TEST_CASE("A player who runs and turns sends under 45 kbit/s") {
  Stage stage(SmallGame("Movement = {}"));
  stage.AddCrowd(1500);
  const Viewer& viewer = stage.Join(Link::Symmetric(100ms, 0.01));
  stage.each_frame = [&, yaw = 0.0]() mutable {
    yaw += 0.02;
    viewer.client.SetInput({static_cast<int16_t>(MoveInput::kFullTilt * std::cos(yaw)),
                            static_cast<int16_t>(MoveInput::kFullTilt * std::sin(yaw)),
                            FromDegrees(yaw * 180 / std::numbers::pi)});
  };
  stage.Run(2s);
  const uint64_t before = viewer.player.host.TotalTraffic().sent;
  stage.Run(4s);
  CHECK(viewer.player.host.TotalTraffic().sent - before < 4 * 45'000 / 8);
}

TEST_CASE("A processor without wide vectors sends as many bytes and decodes the same world") {
  const auto play = [](Vectors vectors) {
    widest_allowed = vectors;
    Stage stage(WithCaps(20, 300));
    stage.AddCrowd(1200);
    for (int others = 0; others < 5; ++others) stage.Connect(GoodLink(), {.decode = false});
    const Viewer& viewer = stage.Join(Link::Symmetric(50ms, 0.02));
    stage.Run(3s);
    std::vector<Pose> poses;
    viewer.client.ForEachActor([&](const Actor& actor) { poses.push_back(actor.pose); });
    widest_allowed = kAllVectors.back();
    return std::pair(viewer.BytesReceived(), poses);
  };
  const auto narrow = play(Vectors::kBaseline);
  CHECK(narrow.second.size() > 1200);
  CHECK((narrow == play(Vectors::kAvx2)));
  CHECK((narrow == play(Vectors::kAvx512)));
}

TEST_CASE("Clients who share a baseline see a crowd that grows and changes hands") {
  Stage stage(WithCaps(30, 100));
  stage.AddCrowd(100);
  std::vector<const Viewer*> viewers;
  viewers.reserve(8);
  for (int i = 0; i < 8; ++i) viewers.push_back(&stage.Join());
  std::deque<ActorId> visitors;
  for (int frame = 0; frame < 300; ++frame) {
    visitors.push_back(stage.Spawn(At(frame % 7, frame % 5)));
    if (visitors.size() > 20) {
      stage.GetServer().GetSimulation().GetLifecycle().Destroy(visitors.front());
      visitors.pop_front();
    }
    stage.Step();
  }
  stage.FreezeCrowd();
  stage.Run(2s);
  for (const Viewer* viewer : viewers) CHECK(stage.Difference(*viewer).empty());
}

TEST_CASE("A world at rest costs next to nothing however large it is") {
  Stage stage;
  stage.AddCrowd(5000);
  stage.FreezeCrowd();
  const Viewer& viewer = stage.Join();
  stage.Run(1s);
  CHECK(Measure(stage, viewer, 3s).kbit < 6);
}

TEST_CASE("One mover costs the same among thousands at rest as alone") {
  const auto cost = [](size_t at_rest) {
    Stage stage;
    stage.AddCrowd(at_rest);
    stage.FreezeCrowd();
    const Viewer& viewer = stage.Join();
    stage.Run(1s);
    stage.each_frame = [&, turn = 0]() mutable {
      stage.GetWorld().SetPose(viewer.client.Pawn(), At(++turn % 7 * 0.03));
    };
    stage.Run(2s);
    return Measure(stage, viewer, 2s).kbit;
  };
  CHECK(cost(3000) < cost(0) * 1.1);
}

TEST_CASE("Codes learnt from the traffic shorten the near levels") {
  Stage stage;
  stage.AddCrowd(551);
  stage.FreezeCrowd();
  const Viewer& viewer = stage.Join(Link::Symmetric(100ms));
  stage.RunUntil([&] { return stage.GetWorld().Now().value == 70; });

  // The codes were last reviewed a frame ago, when nothing moved. The next review is two seconds on.
  Plaza plaza(551, 1);
  stage.each_frame = [&] {
    plaza.Step();
    for (Slot slot = 0; slot < 551; ++slot) stage.GetWorld().SetPose({slot, 1}, plaza.Poses()[slot]);
  };
  stage.Run(1s);
  const double untrained = Measure(stage, viewer, 900ms).kbit;
  stage.Run(6s);
  CHECK(Measure(stage, viewer, 2s).kbit < untrained * 0.85);
}

TEST_CASE("On a short budget the far levels slow down first and no actor starves") {
  HarnessOptions options = WithCaps(20, 200);
  options.server.views.max_kbit_per_second = 128;
  Stage stage(options);
  const std::vector<ActorId>& crowd = stage.AddCrowd(8000);
  const Viewer& viewer = stage.Join();
  stage.Run(4s);

  const FrameNumber start = stage.GetWorld().Now();
  const Measured measured = Measure(stage, viewer, 15s);
  CHECK(measured.kbit < 128 * 1.05);
  CHECK(measured.hz.foreground > 55);
  CHECK(measured.hz.background < 4);
  CHECK(std::ranges::all_of(crowd,
                            [&](ActorId actor) { return viewer.client.Find(actor)->pose_frame > start; }));
}

TEST_CASE("A join into 20000 moving actors under loss is paced and signals its end and disturbs no one") {
  Stage stage;
  stage.AddCrowd(20'000);
  const Link link = Link::Symmetric(150ms, 0.05);
  std::vector<const Viewer*> others(200);
  for (const Viewer*& other : others) other = &stage.Connect(link, {.decode = false});
  stage.RunUntil([&] {
    return std::ranges::all_of(others, [](auto* v) { return v->client.State() == ClientState::kReady; });
  });

  const Viewer& joiner = stage.Connect(link);
  const double updates_before = others[0]->client.UpdatesReceived().midground;
  int frames = 0;
  uint64_t largest_burst = 0;
  for (; joiner.client.State() != ClientState::kReady && frames < 5 * kFramesPerSecond; ++frames) {
    const uint64_t before = joiner.BytesReceived();
    stage.Step();
    largest_burst = std::max(largest_burst, joiner.BytesReceived() - before);
  }

  REQUIRE(joiner.All<on::Ready>().size() == 1);
  CHECK(joiner.All<on::Spawned>().size() == 20'201);
  CHECK(largest_burst < joiner.BytesReceived() / 8);
  CHECK(static_cast<double>(joiner.BytesReceived()) * 8 / 1000 < 2000 * ToSeconds(DurationOfFrames(frames)));
  CHECK(others[0]->client.UpdatesReceived().midground - updates_before >
        0.85 * frames / kFramesPerUpdate.midground);

  stage.FreezeCrowd();
  stage.Run(2s);
  CHECK(stage.Difference(joiner) == "");
}

}  // namespace throng
