// The way that a collider is to go, as a map or a script gives it.
#pragma once

#include <optional>
#include <vector>

#include "common/base/result.h"
#include "common/collision/colliders.h"

namespace throng {

struct ColliderPath {
  // What it leaves out stays as it is, so one with neither is a wait.
  struct Leg {
    std::optional<Vec3> position;
    std::optional<Angle> yaw;
    double seconds = 0;

    bool operator==(const Leg&) const = default;
  };

  std::vector<Leg> legs;
  bool loops = false;

  // For a collider that starts here.
  Result<std::vector<Waypoint>> WaypointsFrom(const Pose& start) const;
  bool operator==(const ColliderPath&) const = default;
};

}  // namespace throng
