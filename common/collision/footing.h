// How far an upright cylinder can go down and up where it stands.
//
// A flat underside would rest on a slope by its rim, with its middle in the air. So a walkable triangle holds
// the cylinder at the height that its plane has under the middle, and the rim sinks in.
#pragma once

#include <vector>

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
// The most that a walkable slope rises in a unit.
double SteepestSlopeOf(const MovementTuning& tuning);

// Among the triangles that reach into the cylinder, whose middle is at the feet.
Footing FindFooting(const Surroundings& surroundings, const QueryCylinder& query, const Surface& ground,
                    const MovementTuning& tuning);

// The heights at which the walkable triangles in the cylinder would hold it.
std::vector<int32_t> WalkableHeightsIn(const Surroundings& surroundings, const QueryCylinder& query,
                                       const MovementTuning& tuning);

// Whether a walkable triangle is highest between the cylinder's heights.
bool HasLedge(const Surroundings& surroundings, const QueryCylinder& query, const MovementTuning& tuning);

}  // namespace throng
