#include "common/collision/geometry_index.h"
#include "tests/support/levels.h"

namespace throng {
namespace {

constexpr const char* kHouse =
    "Boxes = [{ Position = [0, 0, 3], Size = [30, 30, 0.2] }, { Position = [20, 0, 0], Size = [0.2, 30, 3] "
    "}]\n";

}  // namespace

TEST_CASE("Without spawn points a pawn appears on the lowest floor that has room for it") {
  const auto [map, height] =
      GENERATE(table<std::string, double>({{kHouse, 0},
                                           {"Boxes = [{ Size = [30, 30, 5] }]", 5},
                                           {"Boxes = [{ Position = [0, 0, 1], Size = [30, 30, 1] }, { "
                                            "Position = [0, 0, 9], Size = [30, 30, 1] }]",
                                            2}}));
  Stage stage(WithGameKey(LevelGame(map), "SpawnRadius = 4"));
  CHECK(PlaceOf(stage, stage.Join().client.Pawn()).z == height);
}

TEST_CASE("Pawns appear around a map's spawn points, on their floor and on their side of a wall") {
  Stage stage(LevelGame(
      std::string(kHouse) +
      "Spawns = [{ Position = [14, 0, 4], Yaw = 90, Radius = 3 }, { Position = [21, 0, 0], Radius = 3 }]"));
  int upstairs = 0;
  for (int i = 0; i < 200; ++i) {
    const auto [at, yaw, pitch] = SimulationOf(stage).GetSpawnPoints().Pick({});
    upstairs += yaw != 0 ? 1 : 0;
    REQUIRE(at.z == (yaw != 0 ? FromMetres(3.2) : 0));
    REQUIRE(IsBetween(at.x, FromMetres(yaw != 0 ? 11 : 20.44), FromMetres(yaw != 0 ? 15.35 : 24)));
  }
  CHECK(IsBetween(upstairs, 70, 130));
  CHECK(PlaceOf(stage, stage.Join().client.Pawn()).x > 10);
}

TEST_CASE("What falls out of a world without ground is reported, and then put back or destroyed") {
  Stage stage(WithGameKey(
      LevelGame(
          "Boxes = [{ Position = [0, 0, 2], Size = [4, 4, 1] }]",
          "Movement = {}\n[Types.Crate]\nMovement = {}\n[Types.Bird]\nMovement = {}\nScript = 'bird.lua'",
          {{"player.lua", "function T:OnFall() print('fell', self:GetPosition().Z < -49) end"},
           {"bird.lua", "function T:OnFall() self:Teleport(Vector(0, 0, 3)) end"}}),
      "Ground = false"));
  const Viewer& viewer = stage.Join();
  const ActorId crate = SpawnAs(stage, "Crate", At(9));
  const ActorId bird = SpawnAs(stage, "Bird", At(9));
  viewer.client.SetInput(Toward(0));
  stage.Run(1s);
  viewer.client.SetInput({});
  stage.Run(6s);
  CHECK(TakePrints(stage) == Lines{"fell true"});
  CHECK(viewer.client.GetPose(viewer.client.Pawn()).value().position == At(0, 0, 3).position);
  CHECK_FALSE(stage.GetWorld().Contains(crate));
  CHECK(PlaceOf(stage, bird).z == 3);
}

TEST_CASE("A client with no pawn casts against the maps that are loaded") {
  Stage stage(LevelGame(
      kHouse, "",
      {{"game.lua",
        TakesOrders() +
            "function T:ChoosePawn() return false end function T:Unload() Throng.UnloadMap('M') end"}}));
  const Viewer& viewer = stage.Join();
  const auto drop = [&] {
    return viewer.client.Raycast(At(0, 0, 9).position, At(0, 0, -1).position, FromMetres(0.5))
        .value()
        .position.z;
  };
  CHECK(drop() == Approx(FromMetres(3.7)));
  Order(stage, "Unload");
  CHECK(drop() == Approx(FromMetres(0.5)));
}

TEST_CASE("A client that has kept the geometry does not download it again, and other bytes do no harm") {
  Stage stage(
      LevelGame("Heightfield = { Origin = [9, 9, 0], CellSize = 1, Heights = " + RandomHeights(100) + " }"));
  const Viewer& first = stage.Join();
  const std::string kept = first.client.GetGeometry().bytes;
  CHECK(IsBetween(std::ssize(kept), 30'000, 41'000));
  CHECK(first.client.GetGeometry().hash.size() == 64);
  CHECK_THAT(ErrorOf(first.client.OfferGeometry(kept)), Mentions("before the first update"));

  for (const bool has_it : {true, false}) {
    const Viewer& next = stage.Connect();
    REQUIRE(next.client.OfferGeometry(kept.substr(1)));
    if (has_it) REQUIRE(next.client.OfferGeometry(kept));
    stage.RunUntil([&] { return next.client.State() == ClientState::kReady; });
    CHECK((next.BytesReceived() < kept.size() / 2) == has_it);
    CHECK(next.client.Game() == stage.GetWorld().Game());
    CHECK(next.client.GetGeometry().hash == first.client.GetGeometry().hash);
  }
}

TEST_CASE("Wandering pawns stay inside a level, and one that a client predicts needs no correction") {
  const bool is_long =
      std::getenv("THRONG_TEST_MAP") != nullptr;  // NOLINT(concurrency-mt-unsafe): no thread writes it
  Stage stage(RealLevel("Movement = {}", {{"player.lua", "function T:OnFall() print('fell') end"}}));
  const Terrain terrain = stage.GetWorld().GetTerrain();
  const Box extent = terrain.maps.front().extent;
  Random random(1);
  // A wall of the level in each direction shows that it is indoors.
  const auto indoors = [&] {
    for (;;) {
      const std::optional<Vec3> room = LowestRoomAt(
          terrain, {},
          Rounded({random.Between(extent.min.x, extent.max.x), random.Between(extent.min.y, extent.max.y)}));
      const auto is_walled = [&](int degrees) {
        return CastThrough(terrain, {ToReal(*room) + Real3{0, 0, 9000},
                                     ToReal(DirectionOfYaw(FromDegrees(degrees))) * 200})
            .has_value();
      };
      if (room && std::ranges::all_of(std::array{0, 90, 180, 270}, is_walled)) return Pose{*room};
    }
  };
  const Viewer& viewer = stage.Join(FarLink());
  SimulationOf(stage).Teleport(viewer.client.Pawn(), indoors());
  std::map<ActorId, Vec3> walkers;
  for (int i = 0; i < (is_long ? 200 : 40); ++i) {
    const Pose pose = indoors();
    walkers[SpawnAs(stage, "Player", pose)] = pose.position;
  }
  stage.Run(2s);
  const uint64_t corrections = viewer.client.Corrections();

  int crossings = 0;
  double walked = 0;
  stage.each_frame = [&] {
    for (auto& [walker, before] : walkers) {
      if (!stage.GetWorld().Contains(walker)) continue;
      const Vec3 now = stage.GetWorld().PoseOf(walker).position;
      crossings += IsClear(terrain, Shifted(before, 0, 0, 9000), Shifted(now, 0, 0, 9000)) ? 0 : 1;
      walked += ExactDistance(std::exchange(before, now), now) / kUnitsPerMetre;
      if (!random.Chance(0.01)) continue;
      const MoveInput input = Toward(random.Between(0, 360));
      BodiesOf(stage).Steer(walker, input.x, input.y);
      if (random.Chance(0.2)) BodiesOf(stage).Jump(walker);
    }
    if (random.Chance(0.02))
      viewer.client.SetInput(
          {Toward(random.Between(0, 360)).x, Toward(random.Between(0, 360)).y, 0, random.Chance(0.3)});
  };
  stage.Run(is_long ? 600s : 30s);
  CHECK(crossings == 0);
  CAPTURE(stage.log);
  CHECK(stage.log.empty());
  CHECK(walked > 2000);
  CHECK(viewer.client.Corrections() == corrections);
}

}  // namespace throng
