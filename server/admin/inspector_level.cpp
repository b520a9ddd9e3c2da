// The part of inspector.h that draws the level.
#include <algorithm>

#include "common/collision/footing.h"
#include "common/collision/geometry_index.h"
#include "server/admin/inspector.h"

namespace throng {
namespace {

class Plan {
 public:
  explicit Plan(size_t limit) : limit_(limit) {}

  void Add(const Triangle& triangle) {
    const Box box = BoxOf(triangle);
    triangles_.emplace_back(int64_t{box.min.x} - box.max.x + box.min.y - box.max.y, triangle);
    if (triangles_.size() == 2 * limit_) KeepLargest();
  }

  std::string Write() {
    KeepLargest();
    std::string bytes;
    for (const auto& [size, triangle] : triangles_) {
      const auto& [a, b, c] = triangle;
      const std::array row{
          a.x, a.y, b.x, b.y, c.x, c.y, IsSteeper(NormalOf(triangle), SteepestSlopeOf({})) ? 1 : 0};
      bytes.append(reinterpret_cast<const char*>(row.data()), sizeof row);
    }
    return bytes;
  }

 private:
  void KeepLargest() {
    if (triangles_.size() <= limit_) return;
    std::ranges::nth_element(triangles_, triangles_.begin() + static_cast<ptrdiff_t>(limit_), {},
                             &std::pair<int64_t, Triangle>::first);
    triangles_.resize(limit_);
  }

  size_t limit_;
  std::vector<std::pair<int64_t, Triangle>> triangles_;  // the largest have the lowest numbers
};

}  // namespace

// A heightfield is its rectangle, and its steep parts.
std::string InspectorLevel(const GameDefinition& game, const Frame& frame) {
  constexpr size_t kMaxOfLevel = 20'000;
  Plan plan(kMaxOfLevel);
  game.TerrainOf(frame.loaded_maps).ForEachMap([&](const Geometry& map) {
    for (const Triangle& triangle : map.index->triangles) plan.Add(triangle);
    if (map.index->patches.empty()) return;
    const auto [min, max] = map.index->patch_tree.Extent();
    for (const Vec3 corner : {Vec3{min.x, max.y}, Vec3{max.x, min.y}})
      plan.Add({{{min.x, min.y}, corner, {max.x, max.y}}});
    for (const Patch patch : map.index->patches) {
      patch.ForEachTriangle(map.field, [&](const Triangle& triangle) {
        if (IsSteeper(NormalOf(triangle), SteepestSlopeOf({}))) plan.Add(triangle);
      });
    }
  });
  return plan.Write();
}

std::string InspectorColliders(const GameDefinition& game, const Frame& frame) {
  constexpr size_t kMaxOfColliders = 4000;
  constexpr size_t kMaxOfEach = 200;
  Plan plan(kMaxOfColliders);
  for (size_t slot = 0; slot < frame.SlotCount(); ++slot) {
    const std::shared_ptr<const Collider>& collider = frame.colliders[slot];
    if (!collider || !collider->is_on) continue;
    const Placement placement(collider->PoseAt(static_cast<ColliderClock>(frame.number.value)));
    const std::vector<Triangle>& triangles = game.collider_geometries[collider->geometry].index->triangles;
    for (size_t i = 0; i < triangles.size(); i += triangles.size() / kMaxOfEach + 1)
      plan.Add({placement.ToWorld(ToReal(triangles[i][0])), placement.ToWorld(ToReal(triangles[i][1])),
                placement.ToWorld(ToReal(triangles[i][2]))});
  }
  return plan.Write();
}

}  // namespace throng
