#include "server/navigation/nav_mesh_builder.h"

#include "common/base/text.h"
#include "common/collision/colliders.h"
#include "common/collision/geometry_index.h"
#include "server/navigation/tile_baker.h"

namespace throng {
namespace {

Box ExtentOf(const RestingCollider& collider) {
  return collider.geometry->extent.IsEmpty() ? Box{}
                                             : Placement(collider.pose).ToWorld(collider.geometry->extent);
}

}  // namespace

bool NavMeshBuilder::AddPlacesOf(Box box, const Bounds& bounds, Places& places) const {
  if (box.IsEmpty()) return true;
  for (int y = grid_.IndexAt(std::max(box.min.y, bounds.min.y));
       y <= grid_.IndexAt(std::min(box.max.y, bounds.max.y)); ++y) {
    for (int x = grid_.IndexAt(std::max(box.min.x, bounds.min.x));
         x <= grid_.IndexAt(std::min(box.max.x, bounds.max.x)); ++x) {
      places.emplace(x, y);
      if (places.size() > NavMesh::kMaxTiles) return false;
    }
  }
  return true;
}

bool NavMeshBuilder::AddPlacesOf(const Geometry& map, const Bounds& bounds, Places& places) const {
  return AddPlacesOf(map.index->patch_tree.Extent(), bounds, places) &&
         std::ranges::all_of(map.index->triangles, [&](const Triangle& triangle) {
           return AddPlacesOf(BoxOf(triangle), bounds, places);
         });
}

// Rectangles that do not overlap, and leave a tile all round each of these.
std::vector<Box> NavMeshBuilder::IslandsAround(const Places& places) const {
  std::vector<Box> islands;
  for (const TileGrid::Place& place : places) {
    Box island = grid_.BoxOf(place).Grown(grid_.side);
    const auto absorb = [&](const Box& other) {
      const bool overlaps = other.Overlaps(island);
      if (overlaps) island.Include(other);
      return overlaps;
    };
    while (std::erase_if(islands, absorb) > 0) continue;
    islands.push_back(island);
  }
  return islands;
}

void NavMeshBuilder::ForgetChanged(const NavScene& scene) {
  std::vector<Box> changed;
  for (size_t i = 0; i < scene.maps.maps.size(); ++i) {
    if (((scene.maps.loaded ^ baked_.maps.loaded) >> i & 1) != 0)
      changed.push_back(scene.maps.maps[i].extent);
  }
  const auto add_missing = [&](const std::vector<RestingCollider>& colliders,
                               const std::vector<RestingCollider>& others) {
    for (const RestingCollider& collider : colliders) {
      if (std::ranges::find(others, collider) == others.end()) changed.push_back(ExtentOf(collider));
    }
  };
  add_missing(scene.colliders, baked_.colliders);
  add_missing(baked_.colliders, scene.colliders);
  std::erase_if(tiles_, [&](const auto& tile) {
    return std::ranges::any_of(changed, [box = grid_.BoxOf(tile.first).Grown(TileBorderOf(size_))](
                                            const Box& change) { return box.Overlaps(change); });
  });
  baked_ = scene;
}

Result<std::unique_ptr<NavMesh>> NavMeshBuilder::Build(const NavScene& scene, const std::stop_token& stop) {
  ForgetChanged(scene);
  const Bounds& bounds = *scene.maps.bounds;
  Places places;
  bool fits = true;
  scene.maps.ForEachMap([&](const Geometry& map) {
    const auto [own, is_new] = places_of_maps_.try_emplace(&map);
    if (is_new) AddPlacesOf(map, bounds, own->second);
    places.insert(own->second.begin(), own->second.end());
  });
  for (const RestingCollider& collider : scene.colliders)
    fits &= AddPlacesOf(ExtentOf(collider), bounds, places);
  std::vector<Box> islands = scene.maps.has_flat_ground ? IslandsAround(places) : std::vector<Box>();
  for (const Box& island : islands) fits &= AddPlacesOf(island.Grown(-1), bounds, places);
  if (!fits || places.size() > NavMesh::kMaxTiles)
    return Error{"the level is too large for paths: it covers more than " +
                 std::to_string(NavMesh::kMaxTiles) + " tiles of " +
                 FormatNumber(static_cast<double>(grid_.side) / kUnitsPerMetre) +
                 " m; Game.Bounds can leave out what is far"};

  std::erase_if(tiles_, [&](const auto& tile) { return !places.contains(tile.first); });
  std::vector<std::vector<uint8_t>> walkable;
  for (const TileGrid::Place& place : places) {
    if (stop.stop_requested()) return Error{"the server is stopping"};
    const auto [tile, is_new] = tiles_.try_emplace(place);
    if (is_new) tile->second = BakeTile(scene, size_, place);
    if (!tile->second.empty()) walkable.push_back(tile->second);
  }
  return NavMesh::Make(size_, scene.maps, std::move(islands), std::move(walkable));
}

}  // namespace throng
