// How much a client is sent on a link that is lossy, narrow, long or dead.
#include "tests/support/links.h"
#include "tools/harness/rate_meter.h"

namespace throng {
namespace {

PerLevel<double> FreshStatesOver(Stage& stage, const Viewer& viewer, Duration time) {
  RateMeter meter(viewer.client, stage.GetHarness().Now());
  for (int64_t frame = 0; frame < FrameAt(time).value; ++frame) {
    stage.Step();
    meter.Observe(stage.GetHarness().Now());
  }
  return meter.Take(stage.GetHarness().Now()).Hz();
}

}  // namespace

TEST_CASE("Heavy random loss on a wide link slows no level") {
  const auto [round_trip, loss] =
      GENERATE(std::pair(100ms, 0.25), std::pair(40ms, 0.4), std::pair(300ms, 0.3));
  Stage stage(OverEnet());
  stage.AddCrowd(2000);
  std::vector<const Viewer*> viewers(6);
  for (const Viewer*& viewer : viewers) viewer = &stage.Connect(GoodLink(), {.decode = false});
  stage.Run(2s);
  for (const Viewer* viewer : viewers) viewer->link = Link::Symmetric(round_trip, loss, 10ms);

  for (int period = 0; period < 4; ++period) {
    std::map<const Viewer*, PerLevel<double>> before;
    for (const Viewer* viewer : viewers) before[viewer] = viewer->client.UpdatesReceived();
    stage.Run(10s);
    for (const Viewer* viewer : viewers) {
      const PerLevel<double> after = viewer->client.UpdatesReceived();
      CAPTURE(loss, period);
      CHECK((after.foreground - before[viewer].foreground) / 10 > 0.8 * 60 * (1 - loss));
      CHECK((after.midground - before[viewer].midground) / 10 > 0.6 * 30 * (1 - loss));
      CHECK((after.background - before[viewer].background) / 10 > 4.5);
    }
  }
}

TEST_CASE("A narrow link is sent about what it carries whatever its queue and its loss", "[long]") {
  const auto [buffer, loss] =
      GENERATE(std::pair(10ms, 0.01), std::pair(200ms, 0.01), std::pair(2000ms, 0.01), std::pair(200ms, 0.2));
  CAPTURE(buffer.count(), loss);
  Stage stage(OverEnet());
  stage.AddCrowd(4000);
  const Viewer& viewer = stage.Connect(Narrow(128, buffer, loss), {.decode = false});
  stage.RunUntil([&] { return IsReady(viewer); }, 60s);
  stage.Run(10s);
  CHECK(KbitSentOver(stage, 30s) * (1 - loss) == Approx(115).margin(30));
  CHECK(viewer.DisconnectedFor() == "");
}

TEST_CASE(
    "Among 10000 actors every level keeps moving on a narrow link, and the background follows its changes",
    "[long][whole]") {
  const uint64_t seed = GENERATE(1, 2);
  Stage stage(OverEnet(seed));
  stage.AddCrowd(10'000);
  stage.Run(3s);
  Viewer& viewer = stage.Connect(Narrow(320, 250ms));
  stage.RunUntil([&] { return IsReady(viewer); });
  stage.Run(5s);
  PerLevel<double> hz = FreshStatesOver(stage, viewer, 20s);
  for (const Level level : kLevels) CHECK(hz[level] > 0.95 * kFramesPerSecond / kFramesPerUpdate[level]);

  viewer.link = Narrow(192, 250ms);
  stage.Run(10s);
  hz = FreshStatesOver(stage, viewer, 15s);
  CHECK(hz.foreground >= 50);
  CHECK(hz.midground >= 9);
  CHECK(hz.background >= 1.4);

  viewer.link = Narrow(128, 250ms);
  stage.Run(10s);
  hz = FreshStatesOver(stage, viewer, 15s);
  CHECK(hz.foreground > 25);
  CHECK(hz.midground > 3);
  CHECK(hz.background > 0.65);

  stage.FreezeCrowd();
  stage.Run(4s);
  CHECK(stage.Difference(viewer) == "");
}

TEST_CASE("Among 10000 actors none is older than 2 s soon after a join over 128 kbit/s", "[long][whole]") {
  Stage stage(OverEnet(GENERATE(1, 2, 3)));
  stage.AddCrowd(10'000);
  stage.Run(3s);
  const Viewer& viewer = stage.Connect(Narrow(128, 250ms));
  stage.RunUntil([&] { return IsReady(viewer); });
  stage.Run(10s);

  int64_t oldest = 0;
  for (int look = 0; look < 400; ++look) {
    stage.Run(50ms);
    viewer.client.ForEachActor([&](const Actor& actor) {
      if (actor.moves > 0) oldest = std::max(oldest, stage.GetWorld().Now() - actor.pose_frame);
    });
  }
  CHECK(oldest > kFramesPerSecond);
  CHECK(oldest <= FrameAt(2s).value);
}

TEST_CASE("A silent client is sent little and is up to date soon after it is heard again") {
  const bool is_busy = GENERATE(false, true);
  Stage stage(is_busy ? ChatGame(10, 200) : EchoGame(), OverEnet());
  stage.AddCrowd(2000);
  const Viewer& viewer = stage.Join(Link::Symmetric(100ms));
  stage.Run(3s);
  const double calm = KbitSentOver(stage, 2s);

  const int fault = GENERATE(0, 1, 2, 3);
  CAPTURE(is_busy, fault);
  viewer.player.frozen = fault == 0;
  viewer.link.up.loss = fault & 1;
  viewer.link.down.loss = fault >> 1;
  KbitSentOver(stage, 1250ms);
  CHECK(KbitSentOver(stage, 5s) < 0.1 * calm);

  viewer.player.frozen = false;
  viewer.link = Link::Symmetric(100ms);
  stage.Run(is_busy ? 6s : 1500ms);
  const auto [background, midground, foreground] = FreshStatesOver(stage, viewer, 2s);
  CHECK((background > 5.5 && midground > 29 && foreground > 58));
  stage.FreezeCrowd();
  stage.Run(1s);
  CHECK(stage.Difference(viewer) == "");
}

TEST_CASE("A client at a round trip of over a second is sent less and still has the whole world") {
  Stage stage(OverEnet());
  stage.AddCrowd(2000);
  const Viewer* viewer = &stage.Join(Link::Symmetric(100ms));
  stage.Run(3s);
  const double calm = KbitSentOver(stage, 2s);

  const Link far = Link::Symmetric(GENERATE(1100ms, 2000ms));
  SECTION("it has become so") { viewer->link = far; }
  SECTION("it joins so") {
    viewer->client.Leave();
    viewer = &stage.Join(far);
  }
  stage.Run(5s);
  CHECK(KbitSentOver(stage, 10s) < calm);
  const auto [background, midground, foreground] = FreshStatesOver(stage, *viewer, 5s);
  CHECK((background > 5.5 && midground > 1.5 && foreground > 7));

  const FrameNumber oldest = stage.GetWorld().Now() - FrameAt(far.down.delay + 600ms).value;
  size_t stale = 0;
  viewer->client.ForEachActor([&](const Actor& actor) { stale += actor.pose_frame < oldest ? 1 : 0; });
  CHECK(stale == 0);
  stage.FreezeCrowd();
  stage.Run(5s);
  CHECK(stage.Difference(*viewer) == "");
}

TEST_CASE("The stream can use all of the budget that state leaves") {
  const auto [lines, bytes] = GENERATE(std::pair(28, 200), std::pair(120, 1), std::pair(7, 900));
  const Link link = GENERATE(Link::Symmetric(10ms), Link::Symmetric(400ms, 0.02));
  CAPTURE(lines, link.up.loss);
  Stage stage(ChatGame(lines, bytes), OverEnet());
  Viewer& viewer = stage.Join(link);
  stage.Run(10s);
  viewer.log.clear();
  const double kbit = KbitSentOver(stage, 20s);
  CHECK(static_cast<double>(viewer.All<on::Called>().size()) / 20 ==
        Approx(lines * kTicksPerSecond).epsilon(0.05));
  CHECK(kbit < 2000);
  CHECK(stage.log == "");
  CHECK(viewer.DisconnectedFor() == "");
}

TEST_CASE("A stream that wants more than the budget gets no more and starves no level") {
  Stage stage(ChatGame(40, 200), OverEnet());
  stage.AddCrowd(1000);
  const Viewer& viewer = stage.Join();
  stage.Run(1s);
  CHECK(KbitSentOver(stage, 3s) == Approx(1950).margin(60));
  const auto [background, midground, foreground] = FreshStatesOver(stage, viewer, 2s);
  CHECK((background > 5.5 && midground > 29 && foreground > 58));
}

}  // namespace throng
