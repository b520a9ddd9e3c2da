#include "server/crowd/drifters.h"

#include <glm/geometric.hpp>

#include <cmath>
#include <numbers>

#include "common/base/time.h"

namespace throng {
namespace {

constexpr double kHalfCube = 100;
constexpr double kSwingRadius = 50;

constexpr int kFramesPerSteering = 3;
constexpr double kChanceOfWhim = 0.05;
constexpr double kWhimRadius = 35;
constexpr double kInertia = 15;
constexpr double kTopSpeed = 3;

Angle FromRadians(double angle) { return FromDegrees(angle * (180 / std::numbers::pi)); }

}  // namespace

Drifters::Drifters(size_t actors, uint64_t seed, Drift drift)
    : random_(seed), drift_(drift), drifters_(actors), poses_(actors) {
  for (Drifter& drifter : drifters_) {
    drifter.frequency = random_.Between(0.5, 1);
    if (drift != Drift::kSineXyz) drifter.place = DrawPoint(kHalfCube);
    if (drift == Drift::kSineY) drifter.motion.z = random_.Between(0.5, 1);
    if (drift == Drift::kSineXyz) drifter.motion = DrawPoint(kSwingRadius);
    if (drift == Drift::kWander) drifter.heading = drifter.motion = glm::normalize(DrawPoint(1));
  }
  Place();
}

void Drifters::Step() {
  ++frame_;
  for (size_t i = 0; drift_ == Drift::kWander && i < drifters_.size(); ++i) {
    if (frame_ % kFramesPerSteering == 0) Steer(drifters_[i]);
    drifters_[i].place += drifters_[i].motion / double{kFramesPerSecond};
  }
  Place();
}

glm::dvec3 Drifters::DrawPoint(double half_side) {
  return {random_.Between(-half_side, half_side), random_.Between(-half_side, half_side),
          random_.Between(-half_side, half_side)};
}

void Drifters::Steer(Drifter& wanderer) {
  if (random_.Chance(kChanceOfWhim)) {
    const glm::dvec3 ahead = glm::normalize(wanderer.motion);
    const glm::dvec3 side = glm::normalize(
        glm::cross(ahead, std::abs(ahead.z) < 0.9 ? glm::dvec3(0, 0, 1) : glm::dvec3(1, 0, 0)));
    const double angle = random_.Between(0, 2 * std::numbers::pi);
    const double reach = kWhimRadius * std::sqrt(random_.Fraction());
    wanderer.heading =
        glm::normalize(ahead + reach * (std::cos(angle) * side + std::sin(angle) * glm::cross(ahead, side)));
  }
  wanderer.motion += (wanderer.heading * kTopSpeed - wanderer.motion) / kInertia;
  wanderer.motion *= std::min(kTopSpeed / glm::length(wanderer.motion), 1.0);
}

void Drifters::Place() {
  for (size_t i = 0; i < drifters_.size(); ++i) {
    const auto& [place, motion, heading, frequency] = drifters_[i];
    const double swing =
        drift_ == Drift::kWander ? 0 : std::sin(frequency * static_cast<double>(frame_) / kFramesPerSecond);
    const glm::dvec3 at = place + motion * swing;
    poses_[i] = {{FromMetres(at.x), FromMetres(at.y), FromMetres(at.z)}};
    if (drift_ != Drift::kWander) continue;
    poses_[i].yaw = FromRadians(std::atan2(motion.y, motion.x));
    poses_[i].pitch = FromRadians(std::atan2(motion.z, std::hypot(motion.x, motion.y)));
  }
}

}  // namespace throng
