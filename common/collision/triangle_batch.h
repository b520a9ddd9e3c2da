// A few triangles side by side, so that a loop over them without branches becomes vector code.
// Each lane is worked out by itself, so the width of the processor's vectors changes no result.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "common/base/simd_dispatch.h"
#include "common/collision/space.h"

namespace throng {

inline constexpr size_t kLanes = 8;

using Lanes = std::array<double, kLanes>;

// An upright cylinder in which triangles are looked for. Its top and its bottom belong to it.
struct QueryCylinder {
  Vec3 middle;  // any point of its axis
  int64_t radius = 0;
  int64_t low = 0;
  int64_t high = 0;

  constexpr Box GetBox() const {
    return {Shifted({middle.x, middle.y}, -radius, -radius, low),
            Shifted({middle.x, middle.y}, radius, radius, high)};
  }
};

// The corners are from the axis of a cylinder. The lanes beyond the count hold anything finite.
struct alignas(sizeof(Lanes)) TriangleBatch {
  struct Corners {
    Lanes x{};
    Lanes y{};
    Lanes z{};

    Real3 operator[](size_t lane) const { return {x[lane], y[lane], z[lane]}; }
  };

  std::array<Corners, 3> corners;
  std::array<uint32_t, kLanes> places{};  // among the surroundings
  size_t count = 0;

  void Set(size_t lane, const Triangle& triangle, Vec3 axis) {
    const auto set = [&](size_t i) {
      corners[i].x[lane] = triangle[i].x - axis.x;
      corners[i].y[lane] = triangle[i].y - axis.y;
      corners[i].z[lane] = triangle[i].z;
    };
    set(0);
    set(1);
    set(2);
  }
  Real3 NormalAt(size_t lane) const {
    return Cross(corners[1][lane] - corners[0][lane], corners[2][lane] - corners[0][lane]);
  }
};

// With `?:` the compiler may copy what follows into each branch, and then give up on making vector code of
// it.
constexpr double Choose(bool first, double a, double b) {
  const uint64_t mask = 0 - uint64_t{first};
  return std::bit_cast<double>((std::bit_cast<uint64_t>(a) & mask) | (std::bit_cast<uint64_t>(b) & ~mask));
}
constexpr Real3 Choose(bool first, Real3 a, Real3 b) {
  return {Choose(first, a.x, b.x), Choose(first, a.y, b.y), Choose(first, a.z, b.z)};
}
constexpr double Least(double a, double b) { return Choose(a < b, a, b); }
constexpr double Most(double a, double b) { return Choose(a > b, a, b); }
constexpr double Clamped(double value, double low, double high) { return Least(Most(value, low), high); }

// Seen from above.
constexpr double DotAcross(Real3 a, Real3 b) { return a.x * b.x + a.y * b.y; }
constexpr double CrossAcross(Real3 a, Real3 b) { return a.x * b.y - a.y * b.x; }

// `steepest` is the most that it may rise in a unit.
constexpr bool IsSteeper(Real3 normal, double steepest) {
  return DotAcross(normal, normal) > steepest * steepest * normal.z * normal.z;
}

}  // namespace throng
