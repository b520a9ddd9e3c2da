// Lengths and directions, worked out so that every machine gets the same bits.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "common/movement/pose.h"

namespace throng {

// Rounded up.
uint64_t SquareRoot(uint64_t square);

// In units. Every operation is correctly rounded, so all machines agree.
inline double ExactDistance(Vec3 a, Vec3 b) {
  const double x = static_cast<double>(a.x) - b.x;
  const double y = static_cast<double>(a.y) - b.y;
  const double z = static_cast<double>(a.z) - b.z;
  return std::sqrt(x * x + y * y + z * z);
}

// The same, rounded up.
inline int64_t DistanceBetween(Vec3 a, Vec3 b) {
  return static_cast<int64_t>(std::ceil(ExactDistance(a, b)));
}

// A direction is a vector that is one metre long. Between equal points it is zero.
Vec3 DirectionBetween(Vec3 from, Vec3 to);
Vec3 DirectionOfYaw(Angle yaw);
Vec3 DirectionOfLook(const Pose& pose);
// Nothing for a direction that is straight up or down.
std::optional<Angle> YawOf(Vec3 direction);

// A vector on the ground. Each axis stays within the width of the world.
struct Planar {
  int64_t x = 0;
  int64_t y = 0;

  bool operator==(const Planar&) const = default;
};

constexpr int64_t Dot(Planar a, Planar b) { return a.x * b.x + a.y * b.y; }

// Rounded up.
inline int64_t LengthOf(Planar vector) {
  return static_cast<int64_t>(SquareRoot(static_cast<uint64_t>(Dot(vector, vector))));
}

// Zero stays zero.
Planar WithLength(Planar vector, int64_t length);

inline Planar Limit(Planar vector, int64_t max_length) {
  if (Dot(vector, vector) <= max_length * max_length) return vector;
  const int64_t length = std::max<int64_t>(LengthOf(vector), 1);
  return {vector.x * max_length / length, vector.y * max_length / length};
}

// From the frame whose +X is this direction into the world's, and back.
constexpr Planar Rotate(Planar vector, Vec3 direction) {
  return {DivideRounded(vector.x * direction.x - vector.y * direction.y, kUnitsPerMetre),
          DivideRounded(vector.x * direction.y + vector.y * direction.x, kUnitsPerMetre)};
}
constexpr Planar Unrotate(Planar vector, Vec3 direction) {
  return Rotate(vector, {direction.x, -direction.y, 0});
}

}  // namespace throng
