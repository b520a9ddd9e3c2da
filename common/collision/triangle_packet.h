// Triangles as a character keeps them: side by side, so that those near it are picked out all at once.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "common/base/simd_dispatch.h"
#include "common/collision/triangle_batch.h"

namespace throng {

class alignas(64) TrianglePacket {
 public:
  static constexpr size_t kSize = 16;

  void Set(size_t slot, const Triangle& triangle) {
    for (size_t i = 0; i < triangle.size(); ++i) {
      corners_[i].x[slot] = triangle[i].x;
      corners_[i].y[slot] = triangle[i].y;
      corners_[i].z[slot] = triangle[i].z;
    }
  }

  Triangle Get(size_t slot) const {
    const auto corner = [&](size_t i) {
      return Vec3{corners_[i].x[slot], corners_[i].y[slot], corners_[i].z[slot]};
    };
    return {corner(0), corner(1), corner(2)};
  }

  // A bit for each slot whose triangle is between the cylinder's heights and may reach into it. A few of them
  // only come close.
  uint32_t Touching(const QueryCylinder& query) const {
    const int32_t low = ClampToWorld(query.low);
    const int32_t high = ClampToWorld(query.high);
    const auto radius = static_cast<float>(query.radius);
    return MaskOf<kSize>([&](size_t slot) {
      const auto [a, b, c] = std::array{corners_[0].z[slot], corners_[1].z[slot], corners_[2].z[slot]};

      const auto corner = [&](size_t i) {
        return Point{static_cast<float>(corners_[i].x[slot] - query.middle.x),
                     static_cast<float>(corners_[i].y[slot] - query.middle.y)};
      };
      return AllOf(Max(a, b, c) >= low, Min(a, b, c) <= high,
                   IsNear(corner(0), corner(1), corner(2), radius));
    });
  }

 private:
  struct Corners {
    std::array<int32_t, kSize> x;
    std::array<int32_t, kSize> y;
    std::array<int32_t, kSize> z;
  };

  struct Point {
    float x;
    float y;
  };

  template <class T>
  static T Min(T a, T b, T c) {
    const T least = a < b ? a : b;
    return least < c ? least : c;
  }
  template <class T>
  static T Max(T a, T b, T c) {
    const T most = a > b ? a : b;
    return most > c ? most : c;
  }

  // Seen from above, the triangle and the disc are not apart along either axis, or across any side.
  static bool IsNear(Point a, Point b, Point c, float radius) {
    const float min_x = Min(a.x, b.x, c.x);
    const float max_x = Max(a.x, b.x, c.x);
    const float min_y = Min(a.y, b.y, c.y);
    const float max_y = Max(a.y, b.y, c.y);
    // The rounding of floats grows with the triangle.
    const float reach = radius + 0.25F + (max_x - min_x + max_y - min_y + radius) * 0x1p-20F;
    const float half_area = ((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)) / 2;
    const auto is_near_side = [&](Point from, Point to) {
      const Point side{to.x - from.x, to.y - from.y};
      const float beyond = std::abs(from.x * side.y - from.y * side.x - half_area) - std::abs(half_area);
      return beyond * std::abs(beyond) <= (side.x * side.x + side.y * side.y) * reach * reach;
    };
    return AllOf(Max(min_x, min_y, -max_x) <= reach, -max_y <= reach, is_near_side(a, b), is_near_side(b, c),
                 is_near_side(c, a));
  }

  std::array<Corners, 3> corners_{};
};

}  // namespace throng
