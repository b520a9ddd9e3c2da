// Builds the navmeshes of one size of walker, one after another. It keeps its tiles, and bakes again only
// those that a change of the scene has touched.
#pragma once

#include <map>
#include <set>
#include <stop_token>

#include "server/navigation/nav_mesh.h"

namespace throng {

class NavMeshBuilder {
 public:
  explicit NavMeshBuilder(const WalkerSize& size) : size_(size), grid_(size) {}

  Result<std::unique_ptr<NavMesh>> Build(const NavScene& scene, const std::stop_token& stop);

 private:
  using Places = std::set<TileGrid::Place>;

  // Both return false beyond the limit of tiles.
  bool AddPlacesOf(Box box, const Bounds& bounds, Places& places) const;
  bool AddPlacesOf(const Geometry& map, const Bounds& bounds, Places& places) const;
  std::vector<Box> IslandsAround(const Places& places) const;
  void ForgetChanged(const NavScene& scene);

  WalkerSize size_;
  TileGrid grid_;
  NavScene baked_;
  std::map<const Geometry*, Places> places_of_maps_;
  std::map<TileGrid::Place, std::vector<uint8_t>> tiles_;
};

}  // namespace throng
