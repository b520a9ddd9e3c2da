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
  // A sweep looks this much further than it goes.
  static constexpr int64_t kMargin = 16;

  // A wall is what lies above one height and below another.
  struct Heights {
    int64_t low = 0;
    int64_t high = 0;
    // A triangle that rises more than `steepest` in a unit counts from this height, which is no higher.
    int64_t low_of_steep = low;
    double steepest = 0;
  };

  struct Slide {
    Planar way;  // that it went
    // Of the walls that it met, each a metre long.
    std::array<Planar, 4> normals;
    size_t count = 0;
  };

  // For a cylinder that goes no further than `reach` from here, which is at most about half its radius.
  Walls(const Surroundings& surroundings, Vec3 feet, int32_t radius, int64_t reach, const Heights& heights);

  // Goes as far as it can, and then along what it has met.
  Slide Sweep(Planar way) const;
  // The shortest move that takes it off the nearest wall. Nothing if it touches none.
  std::optional<Planar> WayOut() const;

 private:
  // From the feet, side by side.
  struct Edges {
    Lanes x{};
    Lanes y{};
    Lanes along_x{};  // a unit long, once all are in
    Lanes along_y{};
    Lanes length{};
  };

  struct Hit {
    double share = 1;
    Real3 normal;
  };

  void AddOutlines(const TriangleBatch& batch, const Heights& heights, double reach);
  Hit FirstHit(Real3 from, Real3 way) const;
  Slide SweepAlongEdges(Planar way) const;

  double radius_;
  size_t count_ = 0;
  InlineVector<Edges, 3> edges_;
};

}  // namespace throng
