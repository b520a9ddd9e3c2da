// The poses that an owner claims for its pawn. They are taken a step at a time, as far as the pawn could have
// moved, so others see it move evenly even if claims are lost or bunched.
#pragma once

#include <deque>
#include <optional>

#include "common/base/time.h"
#include "common/movement/movement.h"

namespace throng {

class OwnerPoseTrack {
 public:
  // A pawn may save up this much of its speed.
  static constexpr int kSavedFrames = kFramesPerSecond;
  static constexpr double kSpeedTolerance = 1.05;
  static constexpr size_t kMaxWaiting = 32;  // more push out the oldest

  OwnerPoseTrack(const MovementTuning& tuning, FrameNumber now) : tuning_(tuning), saved_on_(now) {}

  // Returns false if it is out of bounds, or under a heightfield.
  bool Add(uint16_t step, const Pose& pose, const Terrain& terrain);
  void Tune(const MovementTuning& tuning) { tuning_ = tuning; }
  void Clear() { waiting_.clear(); }

  // Where the pawn is after this step, in which its montage moves it by `root_motion`. Nothing if that is
  // further than it can go.
  std::optional<Pose> Follow(uint16_t step, const Pose& from, Vec3 root_motion, const Terrain& terrain,
                             FrameNumber now);

 private:
  struct Claim {
    uint16_t step = 0;
    Pose pose;
  };

  Pose NextPose(uint16_t step, const Pose& from);

  MovementTuning tuning_;
  std::deque<Claim> waiting_;
  FrameNumber saved_on_;
  double run_left_ = 0;  // in units
  double rise_left_ = 0;
};

}  // namespace throng
