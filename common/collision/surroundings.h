// The triangles and blocks of a terrain within a box. It keeps what it has found of the maps, so a character
// that has one of its own seldom searches them. What it is asked about never depends on what else it holds.
#pragma once

#include <span>
#include <vector>

#include "common/collision/terrain.h"

namespace throng {

struct Solid;

struct NearTriangle {
  Box box;
  Triangle corners;
  ActorId collider;  // none for a map's
};

class Surroundings {
 public:
  // From now on it has all that is in the box, and maybe more. A heightfield is no part of that.
  void Cover(const Terrain& terrain, const Box& box) {
    if (terrain.loaded != loaded_ || !covered_.Contains(box)) FindInMaps(terrain, box);
    if (terrain.colliders != nullptr || !collider_solids_.empty() || HasColliders())
      FindInColliders(terrain, box);
  }

  // The maps' come first, from the top down, and then each collider's in the order of their actors.
  std::span<const NearTriangle> Triangles() const { return triangles_; }
  bool IsInsideBlock(Vec3 point) const;

  // Both are of the last search of the maps.
  const Box& Covered() const { return covered_; }
  uint32_t Searches() const { return searches_; }
  bool HasColliders() const { return triangles_.size() > of_maps_; }

 private:
  struct PlacedSolid {
    const Solid* solid = nullptr;
    Pose pose;
  };

  void FindInMaps(const Terrain& terrain, const Box& box);
  void FindInColliders(const Terrain& terrain, const Box& box);

  Box covered_;
  MapMask loaded_ = 0;
  uint32_t searches_ = 0;
  size_t of_maps_ = 0;
  std::vector<NearTriangle> triangles_;
  std::vector<const Solid*> solids_;
  std::vector<PlacedSolid> collider_solids_;
};

}  // namespace throng
