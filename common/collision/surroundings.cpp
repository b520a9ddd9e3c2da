#include "common/collision/surroundings.h"

#include "common/base/inline_vector.h"
#include "common/collision/colliders.h"
#include "common/collision/geometry_index.h"

namespace throng {

void Surroundings::Add(const Triangle& triangle) {
  const size_t packet = count_ / TrianglePacket::kSize;
  if (packet == packets_.size()) packets_.emplace_back();
  packets_[packet].Set(count_++ % TrianglePacket::kSize, triangle);
}

void Surroundings::FindInMaps(const Terrain& terrain, const Box& box, Vec3 ahead) {
  // It looks this far beyond the box on every side.
  constexpr int64_t kAcross = FromMetres(0.15);
  constexpr int64_t kUpAndDown = FromMetres(0.25);
  covered_ = {Shifted(box.min, -kAcross, -kAcross, -kUpAndDown),
              Shifted(box.max, kAcross, kAcross, kUpAndDown)};
  covered_.Include(
      {Shifted(box.min, ahead.x, ahead.y, ahead.z), Shifted(box.max, ahead.x, ahead.y, ahead.z)});
  ++searches_;
  loaded_ = terrain.loaded;
  count_ = 0;
  solids_.clear();
  terrain.ForEachMap([&](const Geometry& map) {
    const GeometryIndex& index = *map.index;
    // All are asked for before any is read, so that the waits for memory overlap.
    InlineVector<const Triangle*, 128> found;
    RunWide([&] {
      index.triangle_tree.ForEachIn(
          covered_, [&](uint32_t place) { Prefetch(found.emplace_back(&index.triangles[place])); });
      for (const Triangle* triangle : found) Add(*triangle);
    });
    index.solid_tree.ForEachIn(covered_, [&](uint32_t place) { solids_.push_back(&index.solids[place]); });
  });
  of_maps_ = count_;
  has_blocks_ = !solids_.empty();
}

void Surroundings::FindInColliders(const Terrain& terrain, const Box& box) {
  count_ = of_maps_;
  colliders_.clear();
  collider_solids_.clear();
  if (terrain.colliders != nullptr) AddColliders(terrain, box);
  has_colliders_ = count_ > of_maps_ || !collider_solids_.empty();
  has_blocks_ = !solids_.empty() || !collider_solids_.empty();
}

void Surroundings::AddColliders(const Terrain& terrain, const Box& box) {
  for (const Colliders::Entry* entry : terrain.colliders->Reaching(box)) {
    if (terrain.Ignores(entry->collider.actor)) continue;
    const Pose pose = entry->collider.PoseAt(terrain.clock);
    const Placement placement(pose);
    const Box local = placement.ToLocal(box);
    const GeometryIndex& index = *entry->geometry->index;
    index.triangle_tree.ForEachIn(local, [&](uint32_t place) {
      Triangle corners = index.triangles[place];

      for (Vec3& corner : corners) corner = placement.ToWorld(ToReal(corner));
      Add(corners);
      colliders_.push_back(entry->collider.actor);
    });
    index.solid_tree.ForEachIn(
        local, [&](uint32_t place) { collider_solids_.push_back({&index.solids[place], pose}); });
  }
}

bool Surroundings::IsInsideAnyBlock(Vec3 point) const {
  return std::ranges::any_of(solids_,
                             [&](const Solid* solid) {
                               return solid->box.Contains({point, point}) && solid->Contains(ToReal(point));
                             }) ||
         std::ranges::any_of(collider_solids_, [&](const PlacedSolid& placed) {
           return placed.solid->Contains(Placement(placed.pose).ToLocal(ToReal(point)));
         });
}

}  // namespace throng
