// What stops an upright cylinder that moves across: the outlines, seen from above, of the parts of triangles
// that lie between two heights.
#pragma once

#include <array>
#include <optional>

#include "common/base/inline_vector.h"
#include "common/collision/surroundings.h"
#include "common/movement/geometry.h"

namespace throng {

class Walls {  // NOLINT(bugprone-exception-escape): moving an InlineVector may allocate
 public:
  struct Slide {
    Planar way;  // that it went
    // Of the walls that it met, each a metre long.
    std::array<Planar, 4> normals;
    size_t count = 0;
  };

  // For a cylinder that goes no further than `reach` from here.
  Walls(Vec3 feet, int32_t radius, int64_t reach)
      : feet_(feet), radius_(radius), reach_(radius + reach + kMargin) {}

  // The part that is above the one height and below the other.
  void Add(const NearTriangle& triangle, int64_t low, int64_t high) {
    if (triangle.box.max.z > low && triangle.box.min.z < high && triangle.box.Overlaps(around_) &&
        !IsBeyondASide(triangle.corners, feet_, static_cast<double>(reach_)))
      AddOutline(triangle.corners, low, high);
  }

  // Goes as far as it can, and then along what it has met.
  Slide Sweep(Planar way) const;
  // The shortest move that takes it off the nearest wall. Nothing if it touches none.
  std::optional<Planar> WayOut() const;

 private:
  static constexpr int64_t kMargin = 16;

  // From the feet. Their heights are 0.
  struct Edge {
    Real3 from;
    Real3 to;
  };

  struct Hit {
    double share = 1;
    Real3 normal;
  };

  void AddOutline(const Triangle& triangle, int64_t low, int64_t high);
  static Real3 OffsetFrom(const Edge& edge, Real3 point);
  Hit FirstHit(Real3 from, Real3 way) const;

  Vec3 feet_;
  double radius_;
  int64_t reach_;
  Box around_ = Box::Around(feet_, reach_, kWorldExtent, kWorldExtent);
  InlineVector<Edge, 24> edges_;
};

}  // namespace throng
