#include "common/collision/surroundings.h"

#include "common/collision/colliders.h"
#include "common/collision/geometry_index.h"

namespace throng {

void Surroundings::FindInMaps(const Terrain& terrain, const Box& box) {
  // It looks this far beyond the box.
  constexpr int64_t kAcross = FromMetres(0.6);
  constexpr int64_t kUpAndDown = FromMetres(0.25);
  covered_ = {Shifted(box.min, -kAcross, -kAcross, -kUpAndDown),
              Shifted(box.max, kAcross, kAcross, kUpAndDown)};
  const Vec3 middle = Rounded((ToReal(covered_.min) + ToReal(covered_.max)) * 0.5);
  const double radius = Length({1.0 * covered_.max.x - middle.x, 1.0 * covered_.max.y - middle.y}) + 1;
  ++searches_;
  loaded_ = terrain.loaded;
  triangles_.clear();
  solids_.clear();
  terrain.ForEachMap([&](const Geometry& map) {
    const GeometryIndex& index = *map.index;
    index.triangle_tree.ForEachIn(covered_, [&](uint32_t place) {
      const Triangle& corners = index.triangles[place];
      if (const Box own = BoxOf(corners); own.Overlaps(covered_) && !IsBeyondASide(corners, middle, radius))
        triangles_.push_back({own, corners});
    });
    index.solid_tree.ForEachIn(covered_, [&](uint32_t place) {
      if (index.solids[place].box.Overlaps(covered_)) solids_.push_back(&index.solids[place]);
    });
  });
  std::ranges::sort(triangles_, std::greater{},
                    [](const NearTriangle& triangle) { return triangle.box.max.z; });
  of_maps_ = triangles_.size();
}

void Surroundings::FindInColliders(const Terrain& terrain, const Box& box) {
  triangles_.resize(of_maps_);
  collider_solids_.clear();
  if (terrain.colliders == nullptr) return;
  for (const Colliders::Entry* entry : terrain.colliders->Reaching(box)) {
    if (terrain.Ignores(entry->collider.actor)) continue;
    const Pose pose = entry->collider.PoseAt(terrain.clock);
    const Placement placement(pose);
    const Box local = placement.ToLocal(box);
    const GeometryIndex& index = *entry->geometry->index;
    index.triangle_tree.ForEachIn(local, [&](uint32_t place) {
      Triangle corners = index.triangles[place];
      if (!BoxOf(corners).Overlaps(local)) return;
      for (Vec3& corner : corners) corner = placement.ToWorld(ToReal(corner));
      triangles_.push_back({BoxOf(corners), corners, entry->collider.actor});
    });
    index.solid_tree.ForEachIn(
        local, [&](uint32_t place) { collider_solids_.push_back({&index.solids[place], pose}); });
  }
}

bool Surroundings::IsInsideBlock(Vec3 point) const {
  return std::ranges::any_of(solids_,
                             [&](const Solid* solid) {
                               return solid->box.Contains({point, point}) && solid->Contains(ToReal(point));
                             }) ||
         std::ranges::any_of(collider_solids_, [&](const PlacedSolid& placed) {
           return placed.solid->Contains(Placement(placed.pose).ToLocal(ToReal(point)));
         });
}

}  // namespace throng
