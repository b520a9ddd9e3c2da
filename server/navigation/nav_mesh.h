// A finished navmesh, and searches in it with Detour. On flat ground it has tiles only around the geometry,
// in rectangles. A path crosses the open ground between those in straight lines.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "common/base/result.h"
#include "server/navigation/nav_scene.h"

class dtNavMesh;       // NOLINT(readability-identifier-naming): Detour's
class dtNavMeshQuery;  // NOLINT(readability-identifier-naming): likewise

namespace throng {

struct PathSearch {
  enum class Outcome : uint8_t {
    kFound,
    kUnreachable,
    kTooFar
  };  // the last has the way to the nearest place that it found

  Outcome outcome = Outcome::kUnreachable;
  std::vector<Vec3> points;  // after the start
  int cost = 0;              // about the polygons that it looked at
};

class NavMesh {
 public:
  static constexpr size_t kMaxTiles = size_t{1} << 14;
  static constexpr int kMaxPolygonsOfSearch = 16'384;

  static Result<std::unique_ptr<NavMesh>> Make(const WalkerSize& size, const Terrain& maps,
                                               std::vector<Box> islands,
                                               std::vector<std::vector<uint8_t>> tiles);

  PathSearch Find(Vec3 from, Vec3 to);

 private:
  struct Spot {
    uint32_t polygon = 0;  // 0 for none
    std::array<float, 3> at{};
  };

  NavMesh(const WalkerSize& size, const Terrain& maps) : size_(size), maps_(maps) {}

  std::optional<Spot> SpotAt(Vec3 point) const;
  void FindWithin(Vec3 from, Vec3 to, PathSearch& search);
  bool IsStraight(const Spot& from, const Spot& to, PathSearch& search);

  WalkerSize size_;
  Terrain maps_;
  std::vector<Box> islands_;
  std::vector<std::vector<uint8_t>> tiles_;  // which Detour reads and writes in place
  std::shared_ptr<dtNavMesh> mesh_;
  std::shared_ptr<dtNavMeshQuery> query_;
  std::vector<uint32_t> corridor_;
};

}  // namespace throng
