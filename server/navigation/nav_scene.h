// What a navmesh is built from, and for whom.
#pragma once

#include <vector>

#include "common/collision/terrain.h"
#include "common/movement/tuning.h"

namespace throng {

// The part of a movement that decides where it can go.
struct WalkerSize {
  int32_t radius = 0;
  int32_t height = 0;
  int32_t step_height = 0;
  int32_t walkable_rise = 0;

  explicit WalkerSize(const MovementTuning& tuning)
      : radius(tuning.radius),
        height(tuning.height),
        step_height(tuning.step_height),
        walkable_rise(tuning.walkable_rise) {}

  // The side of a voxel. Three are about the radius, and the steepest slope rises by less than a step in two.
  int32_t Cell() const {
    return std::max(std::min(radius * 2 / 7, static_cast<int32_t>(int64_t{step_height} * kUnitsPerMetre * 2 /
                                                                  5 / walkable_rise)),
                    radius / 8);
  }
  bool operator==(const WalkerSize&) const = default;
};

struct RestingCollider {
  const Geometry* geometry = nullptr;
  Pose pose;

  bool operator==(const RestingCollider&) const = default;
};

// All that it points to is the game's, and never changes, so another thread may read it.
struct NavScene {
  Terrain maps;
  std::vector<RestingCollider> colliders;
};

// The squares that a navmesh is made of.
struct TileGrid {
  static constexpr int kCellsOfTile = 160;
  using Place = std::pair<int, int>;

  explicit TileGrid(const WalkerSize& size) : side(int64_t{size.Cell()} * kCellsOfTile) {}

  int IndexAt(int64_t units) const { return static_cast<int>((units - (units < 0 ? side - 1 : 0)) / side); }
  Box BoxOf(Place tile) const {
    return {Shifted({}, tile.first * side, tile.second * side, -kWorldExtent),
            Shifted({}, (tile.first + 1) * side, (tile.second + 1) * side, kWorldExtent)};
  }

  int64_t side;
};

}  // namespace throng
