#include "common/collision/casts.h"

#include "common/collision/geometry_index.h"
#include "tests/support/levels.h"

namespace throng {
namespace {

// By Möller and Trumbore's method, which the caster does not use.
double BruteForceShare(const Geometry& map, const Sweep& ray) {
  double first = HUGE_VAL;
  ForEachTriangleOf(map, [&](const Triangle& triangle) {
    const Real3 side = ToReal(triangle[1]) - ToReal(triangle[0]);
    const Real3 other = ToReal(triangle[2]) - ToReal(triangle[0]);
    const Real3 offset = ray.from - ToReal(triangle[0]);
    const double volume = Dot(side, Cross(ray.way, other));
    const double u = Dot(offset, Cross(ray.way, other)) / volume;
    const double v = Dot(ray.way, Cross(offset, side)) / volume;
    const double share = Dot(other, Cross(offset, side)) / volume;
    if (u >= 0 && v >= 0 && u + v <= 1 && share > 0 && share <= 1) first = std::min(first, share);
  });
  return first;
}

Vec3 PointIn(const Box& box, Random& random) {
  return Rounded({random.Between(box.min.x, box.max.x), random.Between(box.min.y, box.max.y),
                  random.Between(box.min.z, box.max.z)});
}

}  // namespace

TEST_CASE("A thousand rays through a level agree with a test of every triangle, within a millimetre") {
  const GameDefinition game = LoadGameOf(RealLevel())->definition;
  const Geometry& map = game.map_geometries.front();
  Random random(1);
  int hits = 0;
  for (int i = 0; i < 1000; ++i) {
    const Sweep ray = SweepBetween(PointIn(map.extent, random), PointIn(map.extent, random));
    const double expected = BruteForceShare(map, ray);
    const std::optional<CastHit> hit = CastThrough(game.TerrainOf(1), ray);
    REQUIRE(hit.has_value() == (expected <= 1));
    if (!hit) continue;
    ++hits;
    REQUIRE(std::abs(hit->share - expected) * Length(ray.way) < FromMetres(0.001));
    REQUIRE(Dot(hit->normal, ray.way) < 0);
  }
  CHECK(IsBetween(hits, 300, 950));
}

TEST_CASE("A sphere stops where it first touches, and no ray from its middle is shorter than its radius") {
  const GameDefinition game = LoadGameOf(RealLevel())->definition;
  const Terrain terrain = game.TerrainOf(1);
  const Box extent = game.map_geometries.front().extent;
  Random random(2);
  int hits = 0;
  for (int i = 0; i < 500; ++i) {
    const Sweep sweep = SweepBetween(PointIn(extent, random), PointIn(extent, random), FromMetres(0.3));
    const std::optional<CastHit> hit = CastThrough(terrain, sweep);
    if (!hit || hit->share == 0) continue;
    ++hits;
    const Real3 middle = sweep.At(hit->share);
    const Real3 touched = middle - hit->normal * sweep.radius;
    REQUIRE(CastThrough(terrain, {middle, (touched - middle) * 1.01, 10}));
    REQUIRE(hit->share <= CastThrough(terrain, {sweep.from, sweep.way}).value_or(CastHit{}).share);
    for (int probe = 0; probe < 20 && hit->share * Length(sweep.way) > 10 * sweep.radius; ++probe)
      REQUIRE_FALSE(
          CastThrough(terrain, {middle, Normalised(ToReal(PointIn(Box::Around({}, 999, 999, 999), random))) *
                                            (sweep.radius - 1)}));
  }
  CHECK(hits > 150);
}

TEST_CASE("No ray slips through the seam between two triangles") {
  const GameDefinition game = LoadGameOf(LevelGame("Meshes = [{ File = 'm.obj', Yaw = 33 }]", "", {},
                                                   {{"m.obj", ObjText().Box({-3, -3, 1}, {3, 3, 7}).Text()}}))
                                  ->definition;
  for (const Triangle& triangle : game.map_geometries.front().index->triangles) {
    for (int tenth = 0; tenth <= 10; ++tenth) {
      const Real3 from = ToReal(At(0.1, 0.2, 4).position);
      const Real3 on_edge =
          ToReal(triangle[0]) + (ToReal(triangle[2]) - ToReal(triangle[0])) * (tenth / 10.0);
      REQUIRE(CastThrough(game.TerrainOf(1), {from, (on_edge - from) * 1.1}));
    }
  }
}

TEST_CASE("Rays meet a heightfield, its side and the ground") {
  const GameDefinition game =
      LoadGameOf(
          LevelGame("Heightfield = { Origin = [10, -5, 0], CellSize = 10, Heights = [[2, 4], [2, 4]] }"))
          ->definition;
  const auto hit_of = [&](const Pose& from, const Pose& to) {
    const Sweep ray = SweepBetween(from.position, to.position);
    return Rounded(ray.At(CastThrough(game.TerrainOf(1), ray).value().share));
  };
  CHECK(hit_of(At(15, 0, 9), At(15, 0, -9)) == At(15, 0, 3).position);
  CHECK(hit_of(At(0, 0, 1), At(30, 0, 1)) == At(10, 0, 1).position);
  CHECK(hit_of(At(0, 0, 1), At(4, 0, -1)) == At(2).position);
}

}  // namespace throng
