// Boxes and triangles in whole units, and the real vectors that their intersections are worked out in.
// Those use only the operations that IEEE 754 rounds correctly, so every machine gets the same bits.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "common/movement/pose.h"

namespace throng {

struct Real3 {
  double x = 0;
  double y = 0;
  double z = 0;

  constexpr Real3 operator+(Real3 other) const { return {x + other.x, y + other.y, z + other.z}; }
  constexpr Real3 operator-(Real3 other) const { return {x - other.x, y - other.y, z - other.z}; }
  constexpr Real3 operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
  bool operator==(const Real3&) const = default;
};

constexpr double Dot(Real3 a, Real3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
constexpr Real3 Cross(Real3 a, Real3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline double Length(Real3 vector) { return std::sqrt(Dot(vector, vector)); }
// Zero stays zero.
inline Real3 Normalised(Real3 vector) { return vector == Real3{} ? vector : vector * (1 / Length(vector)); }

constexpr Real3 ToReal(Vec3 point) {
  return {static_cast<double>(point.x), static_cast<double>(point.y), static_cast<double>(point.z)};
}
constexpr Vec3 Rounded(Real3 point) {
  const auto axis = [](double units) {
    return static_cast<int32_t>(RoundToInteger(std::clamp<double>(units, -kWorldExtent, kWorldExtent)));
  };
  return {axis(point.x), axis(point.y), axis(point.z)};
}
constexpr Vec3 Shifted(Vec3 point, int64_t x, int64_t y, int64_t z) {
  return {ClampToWorld(point.x + x), ClampToWorld(point.y + y), ClampToWorld(point.z + z)};
}

// Along the axes, and with its faces. It starts out empty.
struct Box {
  Vec3 min{INT32_MAX, INT32_MAX, INT32_MAX};
  Vec3 max{INT32_MIN, INT32_MIN, INT32_MIN};

  static constexpr Box Around(Vec3 point, int64_t across, int64_t below, int64_t above) {
    return {Shifted(point, -across, -across, -below), Shifted(point, across, across, above)};
  }

  constexpr bool IsEmpty() const { return min.x > max.x; }
  constexpr void Include(const Box& other) {
    min = {std::min(min.x, other.min.x), std::min(min.y, other.min.y), std::min(min.z, other.min.z)};
    max = {std::max(max.x, other.max.x), std::max(max.y, other.max.y), std::max(max.z, other.max.z)};
  }
  constexpr void Include(Vec3 point) { Include({point, point}); }
  constexpr Box Grown(int64_t margin) const {
    return IsEmpty() ? *this
                     : Box{Shifted(min, -margin, -margin, -margin), Shifted(max, margin, margin, margin)};
  }
  constexpr bool Overlaps(const Box& other) const {
    // Without branches, which would seldom be predicted.
    return (int{min.x <= other.max.x} & int{other.min.x <= max.x} & int{min.y <= other.max.y} &
            int{other.min.y <= max.y} & int{min.z <= other.max.z} & int{other.min.z <= max.z}) != 0;
  }
  constexpr bool Contains(const Box& other) const {
    return min.x <= other.min.x && other.max.x <= max.x && min.y <= other.min.y && other.max.y <= max.y &&
           min.z <= other.min.z && other.max.z <= max.z;
  }
  bool operator==(const Box&) const = default;
};

// It is solid from both sides.
using Triangle = std::array<Vec3, 3>;

constexpr Box BoxOf(const Triangle& triangle) {
  Box box{triangle[0], triangle[0]};
  box.Include(triangle[1]);
  box.Include(triangle[2]);
  return box;
}

// Twice its area long.
constexpr Real3 NormalOf(const Triangle& triangle) {
  return Cross(ToReal(triangle[1]) - ToReal(triangle[0]), ToReal(triangle[2]) - ToReal(triangle[0]));
}

// The path of a sphere, or with no radius a ray.
struct Sweep {
  Real3 from;
  Real3 way;
  double radius = 0;

  constexpr Real3 At(double fraction) const { return from + way * fraction; }
};

}  // namespace throng
