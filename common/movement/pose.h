// Where an actor is and which way it faces, in fixed point. Z is up, and the axes are right-handed.
#pragma once

#include <algorithm>
#include <cstdint>

namespace throng {

inline constexpr int32_t kUnitsPerMetre = 10'000;

// The world reaches this far from the origin on each axis, so that any difference fits in 32 bits.
inline constexpr int32_t kWorldExtentMetres = 100'000;
inline constexpr int32_t kWorldExtent = kWorldExtentMetres * kUnitsPerMetre;

struct Vec3 {
  int32_t x = 0;
  int32_t y = 0;
  int32_t z = 0;

  bool operator==(const Vec3&) const = default;
};

// 65,536 to the turn. A yaw of 0 faces +X and a quarter turn faces +Y.
using Angle = uint16_t;

inline constexpr Angle kHalfTurn = 1 << 15;

struct Pose {
  Vec3 position;
  Angle yaw = 0;
  Angle pitch = 0;

  bool operator==(const Pose&) const = default;
};

constexpr bool IsBetween(int64_t value, int64_t low, int64_t high) { return value >= low && value <= high; }

// Halves round away from zero. The divisor is positive.
constexpr int64_t DivideRounded(int64_t dividend, int64_t divisor) {
  return (dividend + (dividend < 0 ? -divisor : divisor) / 2) / divisor;
}

constexpr int64_t RoundToInteger(double value) {
  return static_cast<int64_t>(value + (value < 0 ? -0.5 : 0.5));
}

constexpr int32_t ClampToWorld(int64_t units) {
  return static_cast<int32_t>(std::clamp<int64_t>(units, -kWorldExtent, kWorldExtent));
}

constexpr bool IsInWorld(Vec3 point) {
  return point == Vec3{ClampToWorld(point.x), ClampToWorld(point.y), ClampToWorld(point.z)};
}

// That share of the way from one to the other, turning the short way round.
constexpr Pose Between(const Pose& from, const Pose& to, int64_t part, int64_t whole) {
  const auto axis = [&](int64_t a, int64_t b) {
    return ClampToWorld(a + DivideRounded((b - a) * part, whole));
  };
  const auto angle = [&](Angle a, Angle b) {
    return static_cast<Angle>(a + DivideRounded(static_cast<int16_t>(b - a) * part, whole));
  };
  const Vec3& a = from.position;
  const Vec3& b = to.position;
  return {
      {axis(a.x, b.x), axis(a.y, b.y), axis(a.z, b.z)}, angle(from.yaw, to.yaw), angle(from.pitch, to.pitch)};
}

constexpr double ToMetres(int32_t units) { return static_cast<double>(units) / kUnitsPerMetre; }
constexpr int32_t FromMetres(double metres) { return ClampToWorld(RoundToInteger(metres * kUnitsPerMetre)); }

constexpr double ToDegrees(Angle angle) { return angle * (360.0 / 65536); }
constexpr Angle FromDegrees(double degrees) {
  return static_cast<Angle>(RoundToInteger(degrees * (65536 / 360.0)));
}

}  // namespace throng
