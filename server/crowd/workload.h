// A source of movement for load tests.
#pragma once

#include <span>

#include "common/movement/pose.h"

namespace throng {

// The ground that a workload has for each actor, unless it says otherwise.
inline constexpr double kSquareMetresPerActor = 4;

class Workload {
 public:
  Workload() = default;
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  virtual ~Workload() = default;

  // One for each actor.
  virtual std::span<const Pose> Poses() const = 0;

  // Advances one frame.
  virtual void Step() = 0;
};

}  // namespace throng
