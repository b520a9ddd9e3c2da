// The three workloads of the public unity-netcode-benchmark by StinkySteak: objects that float in a 200 m
// cube.
#pragma once

#include <glm/vec3.hpp>

#include <vector>

#include "common/base/random.h"
#include "server/crowd/workload.h"

namespace throng {

enum class Drift : uint8_t { kSineY, kSineXyz, kWander };

class Drifters final : public Workload {
 public:
  Drifters(size_t actors, uint64_t seed, Drift drift);

  std::span<const Pose> Poses() const override { return poses_; }
  void Step() override;

 private:
  struct Drifter {
    glm::dvec3 place{};    // about which it swings, or where a wanderer is
    glm::dvec3 motion{};   // how far it swings, or a wanderer's velocity
    glm::dvec3 heading{};  // a wanderer's, one long
    double frequency = 0;  // in radians a second
  };

  glm::dvec3 DrawPoint(double half_side);
  void Steer(Drifter& wanderer);
  void Place();

  Random random_;
  Drift drift_;
  int64_t frame_ = 0;
  std::vector<Drifter> drifters_;
  std::vector<Pose> poses_;
};

}  // namespace throng
