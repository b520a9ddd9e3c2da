#include "common/movement/geometry.h"

#include <bit>
#include <cstdlib>

namespace throng {
namespace {

constexpr int kFractionBits = 28;
constexpr int64_t kOne = int64_t{1} << kFractionBits;
constexpr auto kHalfPi = static_cast<int64_t>(1.5707963267948966 * kOne);
constexpr int kQuarterTurn = 1 << 14;

// Of a metre. Taylor's series to the eleventh power, on the first quarter of the wave.
int32_t Sine(Angle angle) {
  const int from_peak = std::abs(angle % (2 * kQuarterTurn) - kQuarterTurn);
  const int64_t x = (kQuarterTurn - from_peak) * kHalfPi / kQuarterTurn;
  int64_t sum = kOne;
#pragma GCC unroll 5  // which makes each divisor a constant
  for (int64_t n = 11; n > 1; n -= 2) sum = kOne - (x * x >> kFractionBits) * sum / kOne / (n * (n - 1));
  const auto length = static_cast<int32_t>(DivideRounded((x * sum >> kFractionBits) * kUnitsPerMetre, kOne));
  return angle < 2 * kQuarterTurn ? length : -length;
}

}  // namespace

// Newton's method from above.
uint64_t SquareRoot(uint64_t square) {
  if (square == 0) return 0;
  uint64_t root = uint64_t{1} << (std::bit_width(square) + 1) / 2;
  for (uint64_t next = (root + square / root) / 2; next < root; next = (root + square / root) / 2)
    root = next;
  return root * root < square ? root + 1 : root;
}

Vec3 DirectionBetween(Vec3 from, Vec3 to) {
  Vec3 way{to.x - from.x, to.y - from.y, to.z - from.z};
  int64_t length = DistanceBetween(from, to);
  if (length == 0) return {};
  if (length < kUnitsPerMetre) {
    way = {way.x * kUnitsPerMetre, way.y * kUnitsPerMetre, way.z * kUnitsPerMetre};
    length = DistanceBetween({}, way);
  }
  const auto scaled = [&](int64_t axis) {
    return static_cast<int32_t>(DivideRounded(axis * kUnitsPerMetre, length));
  };
  return {scaled(way.x), scaled(way.y), scaled(way.z)};
}

Vec3 DirectionOfYaw(Angle yaw) { return {Sine(static_cast<Angle>(yaw + kQuarterTurn)), Sine(yaw), 0}; }

Vec3 DirectionOfLook(const Pose& pose) {
  const Vec3 tilt = DirectionOfYaw(pose.pitch);
  const Planar across = Rotate({tilt.x, 0}, DirectionOfYaw(pose.yaw));
  return {static_cast<int32_t>(across.x), static_cast<int32_t>(across.y), tilt.y};
}

// A search of the half turn that the direction lies in, a bit at a time.
std::optional<Angle> YawOf(Vec3 direction) {
  if (direction.x == 0 && direction.y == 0) return std::nullopt;
  Angle yaw = direction.y > 0 || (direction.y == 0 && direction.x > 0) ? 0 : kHalfTurn;
  for (int bit = kQuarterTurn; bit > 0; bit /= 2) {
    const Vec3 tried = DirectionOfYaw(static_cast<Angle>(yaw + bit));
    if (int64_t{tried.x} * direction.y >= int64_t{tried.y} * direction.x) yaw = static_cast<Angle>(yaw + bit);
  }
  return yaw;
}

// A short vector is enlarged first, since its length would be too coarse to divide by.
Planar WithLength(Planar vector, int64_t length) {
  if (std::max(std::abs(vector.x), std::abs(vector.y)) < kUnitsPerMetre)
    vector = {vector.x * kUnitsPerMetre, vector.y * kUnitsPerMetre};
  const int64_t was = std::max<int64_t>(LengthOf(vector), 1);
  return {DivideRounded(vector.x * length, was), DivideRounded(vector.y * length, was)};
}

}  // namespace throng
