// Plays a recording for any number of actors, by tiling it in space and shifting each tile in time.
#pragma once

#include <cstdint>
#include <vector>

#include "server/crowd/trace.h"
#include "server/crowd/workload.h"

namespace throng {

// Each actor follows one track over and over, and jumps back to its start, so that no one is ever idle. The
// first tile is where and when the recording has it. Without a recorded yaw, an actor faces the way it goes.
class TraceReplay final : public Workload {
 public:
  TraceReplay(Trace trace, size_t actors, uint64_t seed);

  std::span<const Pose> Poses() const override { return poses_; }
  void Step() override;

 private:
  struct Follower {
    const Track* track = nullptr;
    double x_shift = 0;
    double y_shift = 0;
    double lead_seconds = 0;  // into its track, at frame 0
  };

  void Place();

  Trace trace_;
  std::vector<Follower> followers_;
  std::vector<Pose> poses_;
  int64_t frames_ = 0;
};

}  // namespace throng
