// Holds what clients decoded against what the server had on the same frame.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "client/client.h"
#include "server/world/world.h"

namespace throng {

class ReplicaChecker {
 public:
  // Call it on every frame, just before the world is published.
  void Record(const World& world);

  // Checks each actor whose pose is from a recent frame.
  void Check(const Client& client);

  // The largest error on any axis, in metres.
  const PerLevel<double>& MaxError() const { return max_error_; }

  // Poses that were off by more than half a resolution, in position or in facing.
  uint64_t Violations() const { return violations_; }

 private:
  struct Truth {
    FrameNumber frame;
    std::vector<Pose> poses;  // by slot
    std::vector<uint16_t> generations;
  };

  std::deque<Truth> recent_;
  PerLevel<double> max_error_;
  uint64_t violations_ = 0;
};

}  // namespace throng
