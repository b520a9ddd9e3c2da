// Synthetic crowds that stand, walk, run, turn and jump as players do, in a square centred on the origin.
#pragma once

#include <vector>

#include "common/base/random.h"
#include "server/crowd/workload.h"

namespace throng {

// One actor of the plaza, in metres, seconds and radians.
class Walker {
 public:
  static constexpr double kRunSpeed = 5;

  Walker(Random& random, double x, double y);

  // The erratic style always runs, and takes a new heading four times a second.
  void Step(Random& random, double half_side, bool erratic = false);

  Pose GetPose() const;
  double WantedSpeed() const { return wanted_speed_; }
  double Yaw() const { return yaw_; }
  bool JustJumped() const { return just_jumped_; }

 private:
  void Decide(Random& random);
  void Move(double half_side);

  double x_;
  double y_;
  double z_ = 0;
  double yaw_;
  double wanted_speed_;  // the speed that it wants
  double speed_;
  double turn_rate_ = 0;
  double rise_speed_ = 0;
  bool just_jumped_ = false;

  // Of the last move. Most go straight on, and need no new sine.
  struct {
    double yaw = 0;
    double x = 1;
    double y = 0;
  } heading_;
};

struct PlazaShape {
  double side = 0;  // 0 gives each actor kSquareMetresPerActor
  bool erratic = false;
};

class Plaza final : public Workload {
 public:
  Plaza(size_t actors, uint64_t seed, PlazaShape shape = {});

  static double HalfSideFor(size_t actors);

  std::span<const Pose> Poses() const override { return poses_; }
  void Step() override;

 private:
  Random random_;
  double half_side_;
  bool erratic_;
  std::vector<Walker> walkers_;
  std::vector<Pose> poses_;
};

}  // namespace throng
