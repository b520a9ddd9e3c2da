// Chooses where a pawn appears: at a spawn point of a loaded map, or else on the lowest floor within the
// game's radius.
#pragma once

#include <span>
#include <vector>

#include "common/base/random.h"
#include "server/content/content.h"
#include "server/world/world.h"

namespace throng {

class SpawnPoints {
 public:
  SpawnPoints(const World& world, uint64_t seed) : world_(world), random_(seed) {}

  // Those of one map. They must outlive this.
  void SetOpen(std::span<const SpawnPoint> points, bool is_open);
  Pose Pick(TypeId type);

 private:
  Vec3 PickAround(Vec3 centre, double radius);
  Vec3 PickNear(const SpawnPoint& point, const MovementTuning& tuning);
  Vec3 PickLowest(const MovementTuning& tuning);

  const World& world_;
  Random random_;
  std::vector<const SpawnPoint*> open_;
};

}  // namespace throng
