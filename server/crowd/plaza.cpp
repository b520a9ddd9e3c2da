#include "server/crowd/plaza.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "common/base/time.h"

namespace throng {
namespace {

using std::numbers::pi;

constexpr double kStepSeconds = 1.0 / kFramesPerSecond;
constexpr double kWalkSpeed = 1.5;
constexpr double kAcceleration = 20;
constexpr double kMaxTurnRate = 2 * pi / 3;
constexpr double kJumpSpeed = 4.5;
constexpr double kGravity = 9.81;

bool OnceEvery(Random& random, double seconds) { return random.Chance(kStepSeconds / seconds); }

double DrawSpeed(Random& random) {
  const double draw = random.Fraction();
  if (draw < 0.30) return 0;
  return draw < 0.55 ? kWalkSpeed : Walker::kRunSpeed;
}

}  // namespace

Walker::Walker(Random& random, double x, double y)
    : x_(x), y_(y), yaw_(random.Between(-pi, pi)), wanted_speed_(DrawSpeed(random)), speed_(wanted_speed_) {}

void Walker::Step(Random& random, double half_side, bool erratic) {
  if (erratic) {
    wanted_speed_ = speed_ = kRunSpeed;
    if (OnceEvery(random, 0.25)) yaw_ = random.Between(-pi, pi);
  } else {
    Decide(random);
  }
  Move(half_side);
}

void Walker::Decide(Random& random) {
  if (OnceEvery(random, 4)) wanted_speed_ = DrawSpeed(random);
  if (OnceEvery(random, 0.75))
    turn_rate_ = random.Chance(0.5) ? 0 : random.Between(-kMaxTurnRate, kMaxTurnRate);
  just_jumped_ = z_ == 0 && wanted_speed_ > 0 && OnceEvery(random, 10);
  if (just_jumped_) rise_speed_ = kJumpSpeed;
}

void Walker::Move(double half_side) {
  speed_ += std::clamp(wanted_speed_ - speed_, -kAcceleration * kStepSeconds, kAcceleration * kStepSeconds);
  if (wanted_speed_ > 0) yaw_ += turn_rate_ * kStepSeconds;
  if (std::abs(yaw_) > pi) yaw_ -= std::copysign(2 * pi, yaw_);

  z_ = std::max(z_ + rise_speed_ * kStepSeconds, 0.0);
  rise_speed_ = z_ > 0 ? rise_speed_ - kGravity * kStepSeconds : 0;
  if (speed_ == 0) return;

  if (heading_.yaw != yaw_) heading_ = {yaw_, std::cos(yaw_), std::sin(yaw_)};
  x_ += heading_.x * speed_ * kStepSeconds;
  y_ += heading_.y * speed_ * kStepSeconds;
  if (std::abs(x_) > half_side) yaw_ = pi - yaw_;
  if (std::abs(y_) > half_side) yaw_ = -yaw_;
  x_ = std::clamp(x_, -half_side, half_side);
  y_ = std::clamp(y_, -half_side, half_side);
}

Pose Walker::GetPose() const {
  // Without FromMetres, whose branch on the sign no processor can foresee.
  const auto round = [](double value) { return static_cast<int32_t>(value + std::copysign(0.5, value)); };
  return {{round(x_ * kUnitsPerMetre), round(y_ * kUnitsPerMetre), round(z_ * kUnitsPerMetre)},
          static_cast<Angle>(round(yaw_ * (kHalfTurn / pi)))};
}

double Plaza::HalfSideFor(size_t actors) {
  return std::sqrt(kSquareMetresPerActor * static_cast<double>(actors)) / 2;
}

Plaza::Plaza(size_t actors, uint64_t seed, PlazaShape shape)
    : random_(seed),
      half_side_(shape.side > 0 ? shape.side / 2 : HalfSideFor(actors)),
      erratic_(shape.erratic) {
  while (walkers_.size() < actors) {
    const double x = random_.Between(-half_side_, half_side_);
    const double y = random_.Between(-half_side_, half_side_);
    poses_.push_back(walkers_.emplace_back(random_, x, y).GetPose());
  }
}

[[gnu::flatten]] void Plaza::Step() {
  for (size_t i = 0; i < walkers_.size(); ++i) {
    walkers_[i].Step(random_, half_side_, erratic_);
    poses_[i] = walkers_[i].GetPose();
  }
}

}  // namespace throng
