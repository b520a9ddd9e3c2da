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

  OwnerPoseTrack(const MovementTuning& tuning, bool can_fly, FrameNumber now)
      : tuning_(tuning), can_fly_(can_fly), saved_on_(now) {}

  // Returns false if it is out of bounds, or under a heightfield.
  bool Add(uint16_t step, const Pose& pose, const Terrain& terrain);
  void Tune(const MovementTuning& tuning) { tuning_ = tuning; }
  void Clear() {
    waiting_.clear();
    leap_.reset();
  }

  // Where the pawn is after this step, in which its montage drives it so. Nothing if that is further than it
  // can go, beyond a wall, or higher than a jump would have left it.
  std::optional<Pose> Follow(uint16_t step, const Pose& from, const RootMotionInput& drive,
                             const Terrain& terrain, FrameNumber now);

 private:
  struct Claim {
    uint16_t step = 0;
    Pose pose;
  };

  // The highest arc that it could be on, since it last had a floor.
  struct Leap {
    double height = 0;
    double speed = 0;
    int steps = 0;
  };

  Pose NextPose(uint16_t step, const Pose& from);
  bool TakeFromSavings(Vec3 from, Vec3 to, const Terrain& terrain);
  bool CrossesWall(Vec3 from, Vec3 to, const Terrain& terrain) const;
  bool IsFlying(Vec3 from, Vec3 to, bool is_lifted, const Terrain& terrain);

  MovementTuning tuning_;
  bool can_fly_;
  std::deque<Claim> waiting_;
  FrameNumber saved_on_;
  double run_left_ = 0;  // in units
  double rise_left_ = 0;
  std::optional<Leap> leap_;
};

}  // namespace throng
