#include "tests/support/games.h"

namespace throng {
namespace {

GameFiles BoardGame() {
  return SmallGame(R"(
    [Types.Player.Properties]
    Name = { Type = "string", Writer = "Owner" }
    Secret = { Type = "string", OwnerOnly = true }
    Gold = { Type = "int", OwnerOnly = true, Writer = "Owner" }
    Stats = { Type = "struct", Writer = "Owner", Fields = { Kills = { Type = "int", Default = 1 }, Foe = { Type = "actor" } } }
    Cells = { Type = "array", MaxLength = 8000, Of = { Type = "int" }, Writer = "Owner" }
  )");
}

List Counting(size_t length) {
  List list(length);
  for (size_t i = 0; i < length; ++i) list[i] = static_cast<int64_t>(i);
  return list;
}

uint64_t StreamBytes(Stage& stage) {
  return stage.GetHarness().Shards()[0]->BytesSent()[IndexOf(Channel::kEvents)];
}

}  // namespace

TEST_CASE("A struct changes as one value and its reference reads as gone after a destroy") {
  Stage stage(BoardGame());
  const ActorId foe = stage.Spawn(At(1));
  const Viewer& owner = stage.Join();
  const Viewer& other = stage.Join(BadLink());
  const ActorId pawn = owner.client.Pawn();
  REQUIRE(owner.Write(pawn, "Stats", Record{{"Foe", foe}, {"Kills", 2.0}}));
  stage.Run(1s);

  const auto changes = other.All<on::PropertyChanged>();
  REQUIRE(changes.size() == 1);
  CHECK(changes[0].from == Value{Record{{"Kills", int64_t{1}}, {"Foe", ActorId{}}}});
  CHECK(changes[0].to == Value{Record{{"Kills", int64_t{2}}, {"Foe", foe}}});
  stage.GetWorld().Destroy(foe);
  stage.Run(1s);
  CHECK(other.Read(pawn, "Stats") == Value{Record{{"Kills", int64_t{2}}, {"Foe", ActorId{}}}});
}

TEST_CASE("An array of thousands sends only what changed and reports the changed and removed indices") {
  Stage stage(BoardGame());
  const ActorId board = stage.Spawn(At(1));
  List cells = Counting(8000);
  stage.Write(board, "Cells", cells);
  Viewer& viewer = stage.Join();
  CHECK(viewer.Read(board, "Cells") == Value{cells});
  stage.Run(1s);

  viewer.log.clear();
  const uint64_t before = StreamBytes(stage);
  cells[7] = int64_t{-1};
  cells[5000] = int64_t{-2};
  cells.resize(7998);
  stage.Write(board, "Cells", cells);
  stage.Run(500ms);
  CHECK(StreamBytes(stage) - before < 100);
  CHECK(viewer.Read(board, "Cells") == Value{cells});

  REQUIRE(viewer.log.size() == 1);
  const auto [actor, property, changed, removed] = viewer.All<on::ArrayChanged>().at(0);
  REQUIRE((changed.size() == 2 && removed.size() == 2));
  CHECK(
      (changed[0].index == 7 && changed[0].from == Value{int64_t{7}} && changed[0].to == Value{int64_t{-1}}));
  CHECK(changed[1].index == 5000);
  CHECK((removed[0].index == 7998 && removed[0].from == Value{int64_t{7998}} && removed[1].index == 7999));
}

TEST_CASE("An actor that returns to the foreground brings only the elements that changed meanwhile") {
  Stage stage(BoardGame(), WithCaps(1, 0));
  const ActorId board = stage.Spawn(At(1));
  stage.Spawn(At(10));
  List cells = Counting(8000);
  stage.Write(board, "Cells", cells);
  const Viewer& viewer = stage.Join();
  stage.GetWorld().SetPose(board, At(50));
  stage.Run(1s);
  REQUIRE(viewer.LevelOf(board) == "background");

  const uint64_t before = StreamBytes(stage);
  cells[4000] = int64_t{0};
  stage.Write(board, "Cells", cells);
  stage.Run(500ms);
  CHECK(StreamBytes(stage) == before);
  stage.GetWorld().SetPose(board, At(1));
  stage.RunUntil([&] { return viewer.LevelOf(board) == "foreground"; });
  CHECK(viewer.Read(board, "Cells") == Value{cells});
  CHECK(StreamBytes(stage) - before < 100);
}

TEST_CASE("Streamed values end equal to the server's through loss and promotions and late shards") {
  const uint64_t seed = GENERATE(1, 2, 3);
  Stage stage(BoardGame(), WithCaps(3, 2, seed));
  Random random(seed);
  std::vector<const Viewer*> viewers{&stage.Join(BadLink()), &stage.Join(BadLink())};
  std::vector<ActorId> actors;
  stage.each_frame = [&] {
    if (actors.size() < 10) actors.push_back(stage.Spawn(At(random.Between(0, 20))));
    ActorId& actor = actors[random.Below(static_cast<uint32_t>(actors.size()))];
    if (random.Chance(0.1)) stage.GetWorld().SetPose(actor, At(random.Between(0, 20)));
    if (random.Chance(0.2)) stage.Write(actor, "Cells", Counting(random.Below(150)));
    if (random.Chance(0.2)) stage.Write(actor, "Name", std::to_string(random.Below(3)));
    const PropertyId cells = *stage.GetWorld().TypeOf(actor).FindProperty("Cells");
    stage.GetWorld().Write(actor, cells,
                           *MakeEdit(stage.GetWorld().TypeOf(actor).Property(cells), random.Below(150),
                                     int64_t{random.Below(9)}));
    if (random.Chance(0.02)) stage.GetWorld().Destroy(std::exchange(actor, stage.Spawn(At(1))));
  };
  for (int round = 0; round < 4; ++round) {
    stage.Run(2s);
    viewers.push_back(&stage.Connect(BadLink()));
    stage.GetHarness().StallShards(true);
    stage.Run(round == 2 ? 3s : 300ms);
    stage.GetHarness().StallShards(false);
  }
  stage.each_frame = nullptr;
  stage.Run(4s);
  for (const Viewer* viewer : viewers) CHECK(stage.Difference(*viewer) == "");
}

TEST_CASE("An owner writes single elements and is told when a whole array is too large for one write") {
  Stage stage(BoardGame());
  const Viewer& owner = stage.Join(BadLink());
  const ActorId pawn = owner.client.Pawn();
  const PropertyId cells = *owner.TypeOf(pawn).FindProperty("Cells");
  CHECK_THAT(ErrorOf(owner.Write(pawn, "Cells", Counting(8000))), Mentions("an element at a time"));
  CHECK(ErrorOf(owner.client.WriteElement(pawn, cells, 8000, 1.0)) ==
        "Cells must have at most 8000 elements");
  for (size_t i = 0; i < 8000; ++i)
    REQUIRE(owner.client.WriteElement(pawn, cells, i, static_cast<int64_t>(i)));
  stage.Run(3s);
  CHECK(owner.Read(pawn, "Cells") == Value{Counting(8000)});
}

TEST_CASE("An owner-only property reaches its owner and no byte of it reaches anyone else") {
  Stage stage(BoardGame());
  RawPeer early(stage);
  early.Enter();
  Viewer& owner = stage.Join();
  const ActorId pawn = owner.client.Pawn();
  const Viewer& other = stage.Join();
  stage.Write(pawn, "Secret", "swordfish");
  stage.Write(pawn, "Name", "in the open");
  REQUIRE(owner.Write(pawn, "Gold", int64_t{77}));
  RawPeer late(stage);
  late.Enter();
  early.Run(500ms);
  late.Run(100ms);

  CHECK(owner.Read(pawn, "Secret") == Value{"swordfish"});
  CHECK(owner.Read(pawn, "Gold") == Value{int64_t{77}});
  CHECK(owner.All<on::PropertyChanged>().size() == 3);
  CHECK_FALSE(other.Read(pawn, "Secret"));
  CHECK_FALSE(other.Read(pawn, "Gold"));
  CHECK(other.All<on::PropertyChanged>().size() == 1);
  for (const RawPeer* spy : {&early, &late}) {
    CHECK_THAT(spy->stream, Mentions("in the open"));
    CHECK_THAT(spy->stream, !Mentions("swordfish"));
  }
}

TEST_CASE("When a change is reported the rest of that frame's changes are there too") {
  Stage stage(BoardGame());
  Viewer& owner = stage.Join(BadLink());
  const ActorId pawn = owner.client.Pawn();
  stage.each_frame = [&] {
    for (const char* property : {"Name", "Secret"})
      stage.Write(pawn, property, std::to_string(stage.GetWorld().Now().value));
  };
  owner.on_event = [&](const ClientEvent&) {
    REQUIRE(owner.Read(pawn, "Name") == owner.Read(pawn, "Secret"));
  };
  stage.Run(3s);
  CHECK(owner.All<on::PropertyChanged>().size() > 200);
}

}  // namespace throng
