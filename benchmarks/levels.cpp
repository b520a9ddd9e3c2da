// usage: throng_levels MESH
// Times walkers, rays and paths on copies of a mesh, and prints the figures as JSON.
#include <nlohmann/json.hpp>

#include <chrono>
#include <filesystem>
#include <iostream>
#include <numeric>

#include "common/base/text.h"
#include "common/collision/geometry_index.h"
#include "server/config/game_files/game_loader.h"
#include "tools/harness/harness.h"

namespace throng {
namespace {

constexpr int kWalkers = 10'000;
constexpr int kChasers = 1000;
constexpr int kChased = 100;
constexpr int kRays = 200'000;
constexpr int kWarmFrames = 3 * kFramesPerSecond;
constexpr int kTimedFrames = 10 * kFramesPerSecond;

double MillisecondsOf(std::chrono::nanoseconds time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

GameContent GameOf(const std::string& map) {
  const std::string ground = map.empty() ? "true" : "false";
  Result<GameContent> game =
      LoadGame(".", {{{"game.toml", "[Game]\nPawn = 'P'\nMaps = ['M']\nGround = " + ground +
                                        "\n[Types.P]\nMovement = {}\n[Maps.M]\n" + map}}});
  if (!game) throw std::runtime_error(game.GetError().message);
  return std::move(*game);
}

// Copies of a mesh in a square. One that stands at a height of zero has the ground for its floor.
class TiledLevel {
 public:
  explicit TiledLevel(const std::string& file)
      : file_(std::filesystem::absolute(file)),
        one_(GameOf("Meshes = [{ File = '" + file_ + "' }]").definition.map_geometries.at(0)) {}

  GameContent WithTriangles(size_t triangles) const {
    const auto side =
        std::max<int64_t>(RoundToInteger(std::sqrt(static_cast<double>(triangles) /
                                                   static_cast<double>(one_.index->triangles.size()))),
                          1);
    const auto [min, max] = one_.extent;
    std::string meshes;
    for (int64_t tile = 0; tile < side * side; ++tile) {
      const Vec3 at = Shifted({}, tile % side * (max.x - min.x + kUnitsPerMetre),
                              tile / side * (max.y - min.y + kUnitsPerMetre), 0);
      meshes += "{ File = '" + file_ + "', Position = [" + FormatNumber(ToMetres(at.x)) + ", " +
                FormatNumber(ToMetres(at.y)) + ", 0] },\n";
    }
    GameContent game = GameOf("Meshes = [" + meshes + "]");
    game.definition.has_flat_ground = min.z == 0;
    return game;
  }

 private:
  std::string file_;
  Geometry one_;
};

// Within the box, on a floor.
Vec3 AnyRoom(const Terrain& terrain, const Box& box, Random& random) {
  for (;;) {
    if (const std::optional<Vec3> room = LowestRoomAt(
            terrain, {},
            Rounded({random.Between(box.min.x, box.max.x), random.Between(box.min.y, box.max.y)})))
      return *room;
  }
}

class Run {
 public:
  explicit Run(GameContent game, const HarnessOptions& options = {}) : harness_(std::move(game), options) {}

  Simulation& GetSimulation() { return harness_.GetServer().GetSimulation(); }
  World& GetWorld() { return harness_.GetWorld(); }
  ActorId Spawn(const Box& box) {
    return *GetSimulation().GetLifecycle().Spawn({{}, {AnyRoom(GetWorld().GetTerrain(), box, random)}});
  }

  // The tick thread's time for each frame, in order.
  std::vector<double> Time(const std::function<void(int frame)>& steer) {
    std::vector<double> times;
    for (int frame = 0; frame < kWarmFrames + kTimedFrames; ++frame) {
      harness_.Step([&] { steer(frame); });
      if (frame >= kWarmFrames) times.push_back(MillisecondsOf(harness_.LastCost().wake));
    }
    std::ranges::sort(times);
    return times;
  }

  // Each takes a new way every two seconds.
  void Wander(std::span<const ActorId> walkers, int frame, double speed = 1) {
    constexpr int kFramesPerTurn = 2 * kFramesPerSecond;
    for (size_t i = frame % kFramesPerTurn; i < walkers.size(); i += kFramesPerTurn) {
      const Vec3 way = Rounded(Normalised(ToReal(DirectionOfYaw(static_cast<Angle>(random.Next())))) *
                               MoveInput::kFullTilt * speed);
      if (GetWorld().Contains(walkers[i]))
        GetSimulation().GetBodies().Steer(walkers[i], static_cast<int16_t>(way.x),
                                          static_cast<int16_t>(way.y));
    }
  }

  Random random{1};

 private:
  Harness harness_;
};

double MeanOf(const std::vector<double>& times) {
  return std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size());
}

double WalkersMilliseconds(GameContent game, const Box& box, size_t threads = 1) {
  HarnessOptions options;
  options.server.tick_threads = threads;
  Run run(std::move(game), options);
  std::vector<ActorId> walkers(kWalkers);
  std::ranges::generate(walkers, [&] { return run.Spawn(box); });
  return MeanOf(run.Time([&](int frame) { run.Wander(walkers, frame); }));
}

// Of 100 m, from the eyes of one who stands anywhere, in any direction.
nlohmann::json TimeRays(const GameContent& game) {
  const Terrain terrain = game.definition.TerrainOf(1);
  Random random(1);
  std::vector<Sweep> rays(kRays);
  for (Sweep& ray : rays) {
    const Vec3 eyes =
        Cylinder{AnyRoom(terrain, terrain.maps.front().extent, random), 0, MovementTuning{}.height}.Eyes();
    ray = {ToReal(eyes),
           Normalised({random.Between(-1, 1), random.Between(-1, 1), random.Between(-0.5, 0.5)}) *
               FromMetres(100)};
  }
  const auto start = std::chrono::steady_clock::now();
  const auto hits =
      std::ranges::count_if(rays, [&](const Sweep& ray) { return CastThrough(terrain, ray).has_value(); });
  return {{"triangles", terrain.maps.front().index->triangles.size()},
          {"us", MillisecondsOf(std::chrono::steady_clock::now() - start) * 1000 / kRays},
          {"hit_share", 1.0 * static_cast<double>(hits) / kRays}};
}

// One that has caught its target, or cannot, is given another at once.
nlohmann::json TimeChasers(GameContent game) {
  const Box box = game.definition.map_geometries.front().extent;
  Run run(std::move(game));
  const auto start = std::chrono::steady_clock::now();
  run.GetSimulation().GetNavigation().Enable();
  run.GetSimulation().UpdateNavigation();
  const double build = MillisecondsOf(std::chrono::steady_clock::now() - start);
  std::vector<ActorId> actors(kChased + kChasers);
  std::ranges::generate(actors, [&] { return run.Spawn(box); });
  PathFollowers& followers = run.GetSimulation().GetPathFollowers();
  int64_t running = 0;
  const std::vector<double> times = run.Time([&](int frame) {
    run.Wander(std::span(actors).first(kChased), frame, 0.6);
    for (const ActorId chaser : std::span(actors).subspan(kChased)) {
      const ActorId target = actors[run.random.Below(kChased)];
      if (!run.GetWorld().Contains(chaser)) continue;
      running += frame >= kWarmFrames && run.GetSimulation().GetBodies().Of(chaser).motion.velocity != Vec3{}
                     ? 1
                     : 0;
      if (!followers.IsMoving(chaser) && run.GetWorld().Contains(target))
        followers.Start(chaser, {.target = target});
    }
  });
  return {{"navmesh_ms", build},
          {"mean_ms", MeanOf(times)},
          {"longest_ms", times.back()},
          {"running_share", static_cast<double>(running) / kChasers / kTimedFrames}};
}

nlohmann::json MeasureLevel(const std::string& file) {
  const TiledLevel level(file);
  const GameContent large = level.WithTriangles(1'000'000);
  const GameContent small = level.WithTriangles(10'000);
  const Box extent = large.definition.map_geometries.front().extent;
  return {{"mesh", std::filesystem::path(file).filename()},
          {"walkers",
           {{"flat_ms", WalkersMilliseconds(GameOf(""), extent)},
            {"level_ms", WalkersMilliseconds(large, extent)},
            {"two_threads_ms", WalkersMilliseconds(large, extent, 2)}}},
          {"rays", {{"small", TimeRays(small)}, {"large", TimeRays(large)}}},
          {"chasers", TimeChasers(small)}};
}

}  // namespace

}  // namespace throng

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::invalid_argument("usage: throng_levels MESH");
    std::cout << throng::MeasureLevel(argv[1]).dump(2) << '\n';
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
