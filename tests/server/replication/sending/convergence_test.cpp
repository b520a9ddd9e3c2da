// Whatever the network does, every replica ends equal to the world.
#include "protocol/messages/unreliable_messages.h"
#include "server/replication/sending/snapshot_sender.h"
#include "tests/support/catch.h"
#include "tests/support/stage.h"

namespace throng {
namespace {

// With caps of 1 and 1, an actor at each level of a client on the origin.
PerLevel<ActorId> OneAtEachLevel(Stage& stage) {
  return {stage.Spawn(At(100)), stage.Spawn(At(20)), stage.Spawn(At(5))};
}

void ChangeSomething(Stage& stage, Random& random) {
  World& world = stage.GetWorld();
  const std::vector<ActorId> actors = world.Actors();
  const ActorId actor = actors[random.Below(static_cast<uint32_t>(actors.size()))];
  const Pose somewhere{At(random.Between(-30, 30), random.Between(-30, 30), random.Between(0, 3)).position,
                       static_cast<Angle>(random.Next()), static_cast<Angle>(random.Next())};
  const uint32_t choice = random.Below(10);
  if (choice == 0) {
    stage.Spawn(somewhere,
                TestGame().types[random.Below(static_cast<uint32_t>(TestGame().types.size()))].name);
  } else if (choice == 1) {
    if (!world.OwnerOf(actor)) world.Destroy(actor);
  } else if (choice == 2) {
    world.SetGroup(actor, static_cast<GroupId>(random.Below(3)));
    world.SetPriority(actor, static_cast<Priority>(random.Below(3)));
  } else if (choice < 5 || world.TypeOf(actor).name != "Player") {
    world.SetPose(actor, somewhere);
  } else {
    const std::vector<std::pair<std::string, Value>> writes{
        {"Name", std::to_string(random.Below(3))},
        {"Score", int64_t{static_cast<int32_t>(random.Next())}},
        {"Aim", random.Between(-1, 1)},
        {"Hat", int64_t{random.Below(13)}},
        {"Health", random.Between(0, 100)},
        {"Emote", int64_t{random.Below(3)}},
        {"Glowing", random.Chance(0.5)},
        {"Stance", random.Chance(0.5) ? "Prone" : "Stand"},
        {"Goal", Triple{1, random.Between(-2, 2), 3}},
        {"Head", Triple{random.Fraction(), 90, random.Fraction()}},
        {"Friend", actors.back()}};
    const auto& [property, value] = writes[random.Below(static_cast<uint32_t>(writes.size()))];
    stage.Write(actor, property, value);
  }
}

}  // namespace

TEST_CASE("An actor's last change arrives although its packet was lost and then its traffic stops") {
  const Level level = GENERATE(from_range(kLevels));
  Stage stage(WithCaps(1, 1));
  const ActorId actor = OneAtEachLevel(stage)[level];
  Viewer& viewer = stage.Join();
  stage.Run(2s);
  REQUIRE(viewer.LevelOf(actor) == NameOf(level));

  viewer.link.down.loss = 1;
  stage.Write(actor, "Emote", int64_t{7});
  stage.GetWorld().SetPose(actor, At(ToMetres(stage.GetWorld().PoseOf(actor).position.x), 2));
  stage.Run(250ms);
  REQUIRE(stage.Difference(viewer) != "");
  viewer.link.down.loss = 0;
  stage.Run(2s);
  CHECK(stage.Difference(viewer) == "");

  // All that is left is an empty snapshot now and then, to keep the baseline young.
  int keep_alives = 0;
  int others = 0;
  // Both levels' are in one packet, with three bytes of heads.
  const size_t quiet_bytes =
      2 * StateEncoder().Encode(message::Snapshot{.body = std::array<uint8_t, 1>{}}).size() + 3 +
      kMaxSealBytes;
  viewer.link.down.drop = [&](Channel channel, Bytes bytes) {
    if (channel != Channel::kInput) ++(bytes.size() == quiet_bytes ? keep_alives : others);
    return false;
  };
  stage.Run(DurationOfFrames(int64_t{20} * SnapshotSender::kKeepAliveFrames));
  CHECK(others == 0);
  CHECK(keep_alives == 20);
}

TEST_CASE("A value that goes A then B then A ends at A although B's acknowledgement was lost") {
  const Level level = GENERATE(from_range(kLevels));
  const std::string property = PerLevel<std::string>{"Emote", "Hat", "Score"}[level];
  Stage stage(WithCaps(1, 1));
  const ActorId actor = OneAtEachLevel(stage)[level];
  Viewer& viewer = stage.Join();
  stage.Run(1s);

  viewer.link.up.loss = 1;
  stage.Write(actor, property, int64_t{9});
  stage.RunUntil([&] { return viewer.Read(actor, property) == Value{int64_t{9}}; });
  stage.Write(actor, property, int64_t{0});
  stage.Run(250ms);
  CHECK(viewer.Read(actor, property) == Value{int64_t{0}});

  viewer.link.up.loss = 0;
  stage.Run(2s);
  CHECK(stage.Difference(viewer) == "");
}

TEST_CASE(
    "A change that is undone between two background rounds is undone for a client that saw it up close") {
  Stage stage(WithCaps(1, 0));
  const ActorId actor = stage.Spawn(At(5));
  const Viewer& viewer = stage.Join(Link{});
  stage.Run(DurationOfFrames(GENERATE(range(30, 40))));
  const bool of_pose = GENERATE(false, true);
  const auto set = [&](int64_t value) {
    of_pose ? stage.GetWorld().SetPose(actor, At(5, 0, static_cast<double>(value)))
            : stage.Write(actor, "Emote", value);
  };

  set(3);
  stage.Step();
  stage.GetServer().SetViewSettings(WithCaps(0, 0).server.views);
  stage.Run(DurationOfFrames(kFramesPerTick));
  set(0);
  stage.Run(1s);
  CHECK(stage.Difference(viewer) == "");
}

TEST_CASE("Under bunching and reordering and duplication no property goes back and each ends at its newest") {
  Stage stage(WithCaps(1, 1, GENERATE(1, 2, 3)));
  const PerLevel<ActorId> actors = OneAtEachLevel(stage);
  Viewer& viewer = stage.Join(Link::Symmetric(300ms, 0.05, 140ms, 0.3));
  const auto run_frozen_at_times = [&](int frames) {
    for (int frame = 0; frame < frames; ++frame) {
      viewer.player.frozen = stage.GetWorld().Now().value % 16 < 6;
      stage.Step();
    }
    viewer.player.frozen = false;
  };
  for (int64_t value = 1; value <= 12; ++value) {
    for (const char* property : {"Score", "Hat", "Emote"}) {
      for (const Level level : kLevels) stage.Write(actors[level], property, value);
      run_frozen_at_times(3);
    }
  }
  stage.Run(3s);

  CHECK(stage.Difference(viewer) == "");
  REQUIRE(viewer.All<on::PropertyChanged>().size() > 20);
  for (const on::PropertyChanged& change : viewer.All<on::PropertyChanged>())
    CHECK(std::get<int64_t>(change.to) > std::get<int64_t>(change.from));
}

TEST_CASE("Late packets about an actor do not touch the next actor in its slot") {
  Stage stage(WithCaps(1, 1));
  Viewer& owner = stage.Join();
  const ActorId old_actor =
      stage.GetWorld()
          .Spawn(TestGame().pawn_type, At(3), stage.GetWorld().OwnerOf(owner.client.Pawn()))
          .value();
  stage.Run(1s);

  // For a moment, packets take four seconds each way: updates, acknowledgements and a write.
  owner.link = Link::Symmetric(8s);
  stage.Write(old_actor, "Emote", int64_t{5});
  REQUIRE(owner.client.Write(old_actor, PropertyNamed("Hat"), int64_t{5}));
  stage.Run(200ms);
  owner.link = GoodLink();
  stage.GetWorld().Destroy(old_actor);
  stage.Run(DurationOfFrames(kSlotRestFrames + 1));
  const ActorId new_actor =
      stage.GetWorld()
          .Spawn(TestGame().pawn_type, At(4), stage.GetWorld().OwnerOf(owner.client.Pawn()))
          .value();
  REQUIRE(new_actor.slot == old_actor.slot);
  owner.log.clear();
  stage.Run(4s);

  CHECK(stage.Difference(owner) == "");
  CHECK(owner.All<on::PropertyChanged>().empty());
  CHECK(stage.GetWorld().Read(new_actor, PropertyNamed("Hat")) == Value{int64_t{0}});
}

TEST_CASE("State about a slot's next actor does not touch one whose destroy is still on its way") {
  Stage stage(WithCaps(1, 1));
  const ActorId old_actor = stage.Spawn(At(3));
  Viewer& viewer = stage.Join();

  viewer.link.down.drop = AllOn(Channel::kEvents);
  stage.GetWorld().Destroy(old_actor);
  stage.Run(DurationOfFrames(kSlotRestFrames + 1));
  const ActorId new_actor = stage.Spawn(At(-4));
  REQUIRE(new_actor.slot == old_actor.slot);
  stage.Write(new_actor, "Emote", int64_t{5});
  stage.Run(1s);
  CHECK(viewer.client.Find(old_actor)->pose == At(3));
  CHECK(viewer.Read(old_actor, "Emote") == Value{int64_t{0}});

  viewer.link.down.drop = nullptr;
  stage.Run(500ms);
  CHECK(viewer.LevelOf(old_actor) == "absent");
  CHECK(viewer.LevelOf(new_actor) == "foreground");
  CHECK(stage.Difference(viewer) == "");
}

TEST_CASE("Counters that start just under their wraps work as on a fresh start") {
  // Stream positions, sequence numbers, links and moves all count from the frame on which they begin.
  HarnessOptions options = WithCaps(1, 1);
  options.server.origin = {.frame = {(int64_t{1} << 32) - 16}, .generation = UINT16_MAX};
  options.start = Instant(50 * 24h);
  Stage stage(options);
  const PerLevel<ActorId> idle = OneAtEachLevel(stage);
  const ActorId doomed = stage.Spawn(At(200));
  Viewer& viewer = stage.Join(Link::Symmetric(20ms, 0.05));

  viewer.client.SetInput({.y = MoveInput::kFullTilt});
  for (int64_t round = 0; round < 30; ++round) {
    stage.Write(viewer.client.Pawn(), "Name", std::to_string(round));
    stage.Run(100ms);
  }
  viewer.client.SetInput({});
  stage.GetWorld().Destroy(doomed);
  stage.Run(1s);
  CHECK(ToMetres(stage.GetWorld().PoseOf(viewer.client.Pawn()).position.y) == Approx(15).margin(0.5));
  CHECK(stage.Difference(viewer) == "");

  stage.Run(DurationOfFrames(int64_t{40'000} * kFramesPerTick));
  for (const Level level : kLevels) stage.Write(idle[level], "Emote", int64_t{3});
  CHECK(stage.Spawn(At(300)) == ActorId{doomed.slot, 1});
  REQUIRE(*viewer.client.ExecuteAbilityById(AbilityNamed("Wave")) == Verdict::kAccepted);
  stage.Run(1s);
  CHECK(stage.Difference(viewer) == "");
  CHECK(viewer.All<on::AbilityJudged>().at(0).verdict == Verdict::kAccepted);
}

TEST_CASE("Replicas converge after random changes and faults once the network heals") {
  const uint64_t seed = GENERATE(range(1, 13));
  CAPTURE(seed);
  Random random(seed);
  HarnessOptions options = WithCaps(5, 20, seed);
  options.shards = 2;
  Stage stage(options);
  stage.AddCrowd(seed % 3 == 0 ? 600 : 60);
  std::vector<Viewer*> viewers{&stage.Connect(BadLink()), &stage.Connect(BadLink())};

  for (int round = 0; round < 40; ++round) {
    Viewer& viewer = *viewers[random.Below(static_cast<uint32_t>(viewers.size()))];
    viewer.link = Link::Symmetric(FromSeconds(random.Between(0.1, 0.6)), random.Between(0, 0.3), 50ms, 0.1);
    if (random.Chance(0.1)) (random.Chance(0.5) ? viewer.link.up : viewer.link.down).loss = 0.9;
    if (round == 20) viewers.push_back(&stage.Connect(GoodLink()));
    viewer.client.SetInput({.x = static_cast<int16_t>(random.Next()), .jump = random.Chance(0.3)});
    stage.GetHarness().StallShards(random.Chance(0.1));
    if (random.Chance(0.2)) {
      stage.GetServer().SetViewSettings({static_cast<int>(random.Below(30)),
                                         static_cast<int>(random.Below(400)),
                                         random.Chance(0.3) ? 100 : 2000});
    }
    for (int frame = 0; frame < 15; ++frame) {
      ChangeSomething(stage, random);
      stage.Step();
    }
  }

  stage.GetHarness().StallShards(false);
  stage.FreezeCrowd();
  for (Viewer* viewer : viewers) {
    viewer->link = GoodLink();
    viewer->client.SetInput({});
  }
  stage.Run(6s);
  for (const Viewer* viewer : viewers) CHECK(stage.Difference(*viewer) == "");
}

TEST_CASE("A client recovers from a blackout longer than the server's history") {
  Stage stage(WithCaps(10, 50));
  stage.AddCrowd(1200);
  Viewer& viewer = stage.Join();
  viewer.link = Link::Symmetric(50ms, 1);
  stage.Run(5s);
  stage.FreezeCrowd();
  stage.Run(1s);

  viewer.link = GoodLink();
  stage.Run(1s);
  CHECK(stage.Difference(viewer) == "");
}

TEST_CASE("Actors at the corners of the world keep their precision") {
  Stage stage(WithCaps(1, 1));
  const std::array birds{stage.Spawn({}, "Bird"), stage.Spawn({}, "Bird"), stage.Spawn({}, "Bird")};
  const Viewer& viewer = stage.Join();
  Random random(1);
  stage.each_frame = [&] {
    const auto edge = [&] { return random.Chance(0.5) ? kWorldExtent : -kWorldExtent; };
    for (const ActorId bird : birds) {
      stage.GetWorld().SetPose(bird, {{edge(), edge(), edge()}, static_cast<Angle>(random.Next()), 0x8000});
    }
  };
  stage.Run(2s);
  stage.each_frame = nullptr;
  stage.Run(1s);
  CHECK(stage.Difference(viewer) == "");
}

}  // namespace throng
