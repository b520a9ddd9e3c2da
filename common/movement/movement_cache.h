// What a character has found out about the maps on its last steps. It saves work, and changes no result.
#pragma once

#include <optional>

#include "common/collision/footing.h"
#include "common/movement/geometry.h"
#include "common/movement/movement.h"

namespace throng {

struct MovementCache {
  // A step that left it where it was, as when it stands or runs into a corner.
  struct Stay {
    Motion before;
    Planar way;
    std::optional<int32_t> lift;
    bool jumps = false;

    bool operator==(const Stay&) const = default;
  };

  Surroundings surroundings;
  // The rest hold for these two.
  MovementTuning tuning;
  MapMask loaded = 0;
  std::optional<std::pair<Vec3, Footing>> footing;
  std::optional<std::pair<Stay, Motion>> stay;  // and what came of it
};

}  // namespace throng
