// Makes one tile of a navmesh, with Recast. Recast has Y up, so our (x, y, z) is its (x, z, y).
#pragma once

#include <cstdint>
#include <vector>

#include "server/navigation/nav_scene.h"

namespace throng {

// How far outside a tile something can still change it.
int32_t TileBorderOf(const WalkerSize& size);

// As Detour takes it. Empty if there is nowhere to walk.
std::vector<uint8_t> BakeTile(const NavScene& scene, const WalkerSize& size, TileGrid::Place place);

}  // namespace throng
