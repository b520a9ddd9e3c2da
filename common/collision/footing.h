// How far an upright cylinder can go down and up where it stands.
//
// A flat underside would rest on a slope by its rim, with its middle in the air. So a walkable triangle holds
// the cylinder at the height that its plane has under the middle, and the rim sinks in.
#pragma once

#include <optional>
#include <span>

#include "common/collision/surroundings.h"
#include "common/movement/tuning.h"

namespace throng {

struct Footing {
  Surface floor;  // the highest that it touches, leaving out what is wholly over its head
  bool is_steep = false;
  bool is_ground = true;        // and no triangle
  ActorId collider;             // whose floor it is
  int64_t rim = INT32_MIN;      // the highest point of all that, anywhere under it
  int64_t ceiling = INT32_MAX;  // the lowest point of the rest
};

// How far the rim may sink in.
constexpr int32_t MaxSinkOf(const MovementTuning& tuning) {
  return std::min(tuning.step_height, tuning.height / 2);
}

bool IsSteep(const MovementTuning& tuning, const Surface& surface);
bool IsSteep(const MovementTuning& tuning, const Triangle& triangle);

Footing FindFooting(std::span<const NearTriangle> triangles, const Surface& ground,
                    const MovementTuning& tuning, Vec3 feet);

// The height at which the triangle would hold it, wherever its feet are. Nothing if it is out of reach, or
// steep.
std::optional<int32_t> WalkableHeightOf(const Triangle& triangle, const MovementTuning& tuning, Vec3 feet);

// Whether a walkable triangle reaches to between these heights, within the radius.
bool HasLedge(std::span<const NearTriangle> triangles, const MovementTuning& tuning, Vec3 feet,
              int64_t radius, int64_t lowest, int64_t highest);

}  // namespace throng
