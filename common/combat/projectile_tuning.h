// How the actors of a type fly, as a game declares it.
#pragma once

#include <vector>

#include "common/abilities/kit.h"
#include "common/base/ids.h"
#include "common/movement/pose.h"

namespace throng {

inline constexpr int32_t kMaxProjectileSpeed = 2000 * kUnitsPerMetre;
inline constexpr int32_t kMaxProjectileSteps = 600 * 60;

struct ProjectileTuning {
  int32_t speed = 0;
  int32_t gravity = 0;
  int32_t radius = 0;
  int32_t steps = 0;              // that it lives
  std::vector<EffectId> effects;  // for the actor that it hits

  bool operator==(const ProjectileTuning&) const = default;
};

// Tells a player which actor its request has launched.
struct Launched {
  uint32_t request = 0;
  ActorId actor;
};

}  // namespace throng
