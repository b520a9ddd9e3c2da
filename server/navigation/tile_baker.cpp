#include "server/navigation/tile_baker.h"

#include <recastnavigation/DetourAlloc.h>
#include <recastnavigation/DetourNavMesh.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/Recast.h>

#include <memory>
#include <numeric>

#include "common/collision/colliders.h"
#include "common/collision/footing.h"
#include "common/collision/geometry_index.h"

namespace throng {
namespace {

constexpr int kCellsOfStep = 8;
constexpr float kMaxEdgeError = 1.1F;  // in cells
constexpr float kCellsPerHeightSample = 8;

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

float Metres(int64_t units) { return static_cast<float>(static_cast<double>(units) / kUnitsPerMetre); }
std::array<float, 3> ToRecast(Vec3 point) { return {Metres(point.x), Metres(point.z), Metres(point.y)}; }
int ErosionOf(const WalkerSize& size) { return size.radius / size.Cell(); }

void Gather(const Geometry& geometry, const Pose& pose, const Box& box, std::vector<Triangle>& triangles) {
  const Placement placement(pose);
  if (geometry.extent.IsEmpty() || !placement.ToWorld(geometry.extent).Overlaps(box)) return;
  const Box local = placement.ToLocal(box);
  const auto add = [&](Triangle triangle) {
    if (!BoxOf(triangle).Overlaps(local)) return;
    for (Vec3& corner : triangle) corner = placement.ToWorld(ToReal(corner));
    triangles.push_back(triangle);
  };
  const GeometryIndex& index = *geometry.index;
  index.triangle_tree.ForEachIn(local, [&](uint32_t place) { add(index.triangles[place]); });
  index.patch_tree.ForEachIn(
      local, [&](uint32_t place) { index.patches[place].ForEachTriangle(geometry.field, add); });
}

// The flat ground, without what lies under a heightfield.
void AddGround(const Terrain& terrain, const Box& box, std::vector<Triangle>& triangles) {
  std::vector<int32_t> xs{box.min.x, box.max.x};
  std::vector<int32_t> ys{box.min.y, box.max.y};
  terrain.ForEachMap([&](const Geometry& map) {
    const Box field = map.index->patch_tree.Extent();
    if (!field.Overlaps(box)) return;
    for (const int32_t x : {field.min.x, field.max.x}) xs.push_back(std::clamp(x, box.min.x, box.max.x));
    for (const int32_t y : {field.min.y, field.max.y}) ys.push_back(std::clamp(y, box.min.y, box.max.y));
  });
  std::ranges::sort(xs);
  std::ranges::sort(ys);
  const int32_t z = terrain.BareGround().height;
  for (size_t i = 1; i < xs.size(); ++i) {
    for (size_t j = 1; j < ys.size(); ++j) {
      if (xs[i - 1] == xs[i] || ys[j - 1] == ys[j] ||
          terrain.FieldAt({std::midpoint(xs[i - 1], xs[i]), std::midpoint(ys[j - 1], ys[j])}))
        continue;
      triangles.push_back({{{xs[i - 1], ys[j - 1], z}, {xs[i], ys[j - 1], z}, {xs[i], ys[j], z}}});
      triangles.push_back({{{xs[i - 1], ys[j - 1], z}, {xs[i], ys[j], z}, {xs[i - 1], ys[j], z}}});
    }
  }
}

class TileBaker {
 public:
  TileBaker(const WalkerSize& size, TileGrid::Place place)
      : size_(size), place_(place), tile_(TileGrid(size).BoxOf(place)) {}

  std::vector<uint8_t> Bake(const NavScene& scene) {
    const Box box = tile_.Grown(TileBorderOf(size_));
    std::vector<Triangle> triangles;
    scene.maps.ForEachMap([&](const Geometry& map) { Gather(map, {}, box, triangles); });
    for (const RestingCollider& collider : scene.colliders)
      Gather(*collider.geometry, collider.pose, box, triangles);
    const Bounds& bounds = *scene.maps.bounds;
    if (!scene.maps.has_flat_ground)
      return triangles.empty() ? std::vector<uint8_t>() : Bake(triangles, box, scene.maps);
    if (triangles.empty() && bounds.Contains({box.min.x, box.min.y, bounds.min.z}) &&
        bounds.Contains({box.max.x, box.max.y, bounds.min.z}))
      return BakeBare(scene.maps.BareGround().height);
    AddGround(scene.maps, box, triangles);
    return Bake(triangles, box, scene.maps);
  }

 private:
  // One square, whose sides all lead to the next tiles.
  std::vector<uint8_t> BakeBare(int32_t height) const {
    constexpr uint16_t kSide = TileGrid::kCellsOfTile;
    constexpr uint16_t kPortal = 0x8000;
    const std::array<uint16_t, 12> vertices{0, 0, 0, 0, 0, kSide, kSide, 0, kSide, kSide, 0, 0};
    const std::array<uint16_t, 8> square{0, 1, 2, 3, kPortal | 0, kPortal | 1, kPortal | 2, kPortal | 3};
    dtNavMeshCreateParams tile{
        .verts = vertices.data(), .vertCount = 4, .polys = square.data(), .polyCount = 1, .nvp = 4};
    std::ranges::copy(ToRecast({tile_.min.x, tile_.min.y, height}), tile.bmin);
    std::ranges::copy(ToRecast({tile_.max.x, tile_.max.y, height + size_.step_height}), tile.bmax);
    return Pack(tile);
  }

  std::vector<uint8_t> Bake(const std::vector<Triangle>& triangles, const Box& box, const Terrain& maps) {
    Box heights;
    for (const Triangle& triangle : triangles) heights.Include(BoxOf(triangle));
    const int64_t lowest = int64_t{heights.min.z} - size_.step_height;
    const int64_t highest = int64_t{heights.max.z} + size_.height;
    // A span's height has few bits, so a tall tile has taller voxels.
    rise_ = std::max<int64_t>(rise_, (highest - lowest) / (RC_SPAN_MAX_HEIGHT - 1) + 1);
    const int climb = static_cast<int>(size_.step_height / rise_);
    const int headroom = std::max(static_cast<int>((size_.height + rise_ - 1) / rise_), 3);
    const int border = TileBorderOf(size_) / size_.Cell();
    const int cells = TileGrid::kCellsOfTile + 2 * border;

    rcContext context(false);
    const Owned<rcHeightfield> solid(rcAllocHeightfield(), rcFreeHeightField);
    const Owned<rcCompactHeightfield> open(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    const Owned<rcContourSet> contours(rcAllocContourSet(), rcFreeContourSet);
    const Owned<rcPolyMesh> polygons(rcAllocPolyMesh(), rcFreePolyMesh);
    const Owned<rcPolyMeshDetail> detail(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
    if (!rcCreateHeightfield(&context, *solid, cells, cells,
                             ToRecast({box.min.x, box.min.y, ClampToWorld(lowest)}).data(),
                             ToRecast({box.max.x, box.max.y, ClampToWorld(highest)}).data(),
                             Metres(size_.Cell()), Metres(rise_)))
      return {};
    const MovementTuning slope{.walkable_rise = size_.walkable_rise};
    for (const Triangle& triangle : triangles)
      rcRasterizeTriangle(
          &context, ToRecast(triangle[0]).data(), ToRecast(triangle[1]).data(), ToRecast(triangle[2]).data(),
          IsSteeper(NormalOf(triangle), SteepestSlopeOf(slope)) ? RC_NULL_AREA : RC_WALKABLE_AREA, *solid,
          climb);
    rcFilterLowHangingWalkableObstacles(&context, climb, *solid);
    rcFilterLedgeSpans(&context, headroom, climb, *solid);
    rcFilterWalkableLowHeightSpans(&context, headroom, *solid);
    if (!rcBuildCompactHeightfield(&context, headroom, climb, *solid, *open)) return {};
    CloseUnreachable(maps, box, lowest, *open);
    const bool is_built =
        rcErodeWalkableArea(&context, ErosionOf(size_), *open) &&
        rcBuildLayerRegions(&context, *open, border, 0) &&
        rcBuildContours(&context, *open, kMaxEdgeError, 0, *contours) &&
        rcBuildPolyMesh(&context, *contours, DT_VERTS_PER_POLYGON, *polygons) &&
        rcBuildPolyMeshDetail(&context, *polygons, *open, kCellsPerHeightSample * Metres(size_.Cell()),
                              Metres(size_.step_height / 2), *detail);
    if (!is_built || polygons->npolys == 0) return {};

    dtNavMeshCreateParams tile{.verts = polygons->verts,
                               .vertCount = polygons->nverts,
                               .polys = polygons->polys,
                               .polyCount = polygons->npolys,
                               .nvp = polygons->nvp,
                               .detailMeshes = detail->meshes,
                               .detailVerts = detail->verts,
                               .detailVertsCount = detail->nverts,
                               .detailTris = detail->tris,
                               .detailTriCount = detail->ntris};
    std::ranges::copy(polygons->bmin, tile.bmin);
    std::ranges::copy(polygons->bmax, tile.bmax);
    return Pack(tile);
  }

  // What is under the ground, or out of bounds.
  void CloseUnreachable(const Terrain& maps, const Box& box, int64_t lowest,
                        rcCompactHeightfield& open) const {
    for (int64_t row = 0; row < open.height; ++row) {
      for (int64_t column = 0; column < open.width; ++column) {
        const Vec3 middle = Shifted({box.min.x, box.min.y}, (2 * column + 1) * size_.Cell() / 2,
                                    (2 * row + 1) * size_.Cell() / 2, 0);
        const int64_t ground = int64_t{maps.GroundAt(middle).height} - size_.step_height;
        const bool is_within = maps.bounds->Contains({middle.x, middle.y, maps.bounds->min.z});
        const rcCompactCell& cell = open.cells[row * open.width + column];
        for (size_t span = cell.index; span < size_t{cell.index} + cell.count; ++span) {
          if (!is_within || lowest + open.spans[span].y * rise_ < ground) open.areas[span] = RC_NULL_AREA;
        }
      }
    }
  }

  std::vector<uint8_t> Pack(dtNavMeshCreateParams tile) const {
    const std::vector<uint16_t> flags(tile.polyCount, 1);
    const std::vector<uint8_t> areas(tile.polyCount, 0);
    tile.polyFlags = flags.data();
    tile.polyAreas = areas.data();
    std::tie(tile.tileX, tile.tileY) = place_;
    tile.walkableHeight = Metres(size_.height);
    tile.walkableRadius = Metres(size_.radius);
    tile.walkableClimb = Metres(size_.step_height);
    tile.cs = Metres(size_.Cell());
    tile.ch = Metres(rise_);
    unsigned char* data = nullptr;
    int size = 0;
    if (!dtCreateNavMeshData(&tile, &data, &size)) return {};
    const Owned<void> owner(data, dtFree);
    return {data, data + size};
  }

  WalkerSize size_;
  TileGrid::Place place_;
  Box tile_;
  int64_t rise_ = size_.step_height / kCellsOfStep;  // of a voxel
};

}  // namespace

int32_t TileBorderOf(const WalkerSize& size) { return (ErosionOf(size) + 3) * size.Cell(); }

std::vector<uint8_t> BakeTile(const NavScene& scene, const WalkerSize& size, TileGrid::Place place) {
  return TileBaker(size, place).Bake(scene);
}

}  // namespace throng
