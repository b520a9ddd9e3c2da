// The parts of a batch of triangles that lie over a disc: how low and how high they reach, and how they
// slope.
#pragma once

#include "common/collision/triangle_batch.h"

namespace throng {

struct DiscOverlaps {
  Lanes low;  // infinite if no part is over the disc

  // The rest are of the point that a cylinder would rest on: the top, or one as high that is walkable.
  Lanes height;
  Lanes slope_x;
  Lanes slope_y;
  Lanes lift;  // how far it is above its slope's plane at the middle of the disc, or -1 if it is steep

  bool IsEmpty(size_t lane) const { return low[lane] == HUGE_VAL; }
  bool IsWalkable(size_t lane) const { return lift[lane] >= 0; }
};

class Disc {
 public:
  // `steepest` is the most that a walkable slope rises in a unit.
  Disc(double radius, double steepest) : radius_(radius), steepest_(steepest) {}

  DiscOverlaps OverlapsWith(const TriangleBatch& batch) const {
    DiscOverlaps all;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const Overlap overlap =
          OverlapWith(batch.corners[0][lane], batch.corners[1][lane], batch.corners[2][lane]);
      const bool is_walkable = overlap.IsWalkable();
      const Spot rest = overlap.top.Unless(is_walkable, overlap.walkable_top);
      all.low[lane] = overlap.low;

      all.height[lane] = rest.height;
      all.slope_x[lane] = rest.slope_x;
      all.slope_y[lane] = rest.slope_y;
      all.lift[lane] = Choose(is_walkable, Most(rest.lift, 0), -1);
    }
    return all;
  }

 private:
  // A point of a triangle, and the slope of the face or the edge that it is on.
  struct Spot {
    double height = -HUGE_VAL;
    double slope_x = 0;
    double slope_y = 0;
    double lift = 0;

    Spot Unless(bool is_other, Spot other) const {
      return {Choose(is_other, other.height, height), Choose(is_other, other.slope_x, slope_x),
              Choose(is_other, other.slope_y, slope_y), Choose(is_other, other.lift, lift)};
    }
  };

  struct Overlap {
    double low = HUGE_VAL;
    Spot top;
    Spot walkable_top;

    void AddLow(bool is_over, double height) { low = Least(low, Choose(is_over, height, HUGE_VAL)); }
    void AddTop(bool is_over, bool is_walkable, Spot spot) {
      top = top.Unless(AllOf(is_over, spot.height > top.height), spot);
      walkable_top =
          walkable_top.Unless(AllOf(is_over, is_walkable, spot.height > walkable_top.height), spot);
    }
    bool IsWalkable() const { return walkable_top.height + 1 >= top.height; }
  };

  bool IsWalkable(Real3 slope) const { return DotAcross(slope, slope) <= steepest_ * steepest_; }

  Overlap OverlapWith(Real3 a, Real3 b, Real3 c) const {
    const Real3 normal = Cross(b - a, c - a);
    const bool is_upright = normal.z == 0;
    const Real3 face = normal * (-1 / Choose(is_upright, 1, normal.z));
    const bool is_walkable = AllOf(!is_upright, IsWalkable(face));
    Overlap overlap;
    AddFace(a, b, c, face, !is_upright, overlap);
    AddEdge(a, b, face, is_walkable, overlap);
    AddEdge(b, c, face, is_walkable, overlap);
    AddEdge(c, a, face, is_walkable, overlap);

    // It can stand on the tip of anything.
    const double tip = Most(Most(a.z, b.z), c.z);
    const auto distance = [&](Real3 corner) {
      return Choose(corner.z == tip, DotAcross(corner, corner), HUGE_VAL);
    };
    const bool is_on_tip = Least(Least(distance(a), distance(b)), distance(c)) < radius_ * radius_;
    overlap.walkable_top = overlap.walkable_top.Unless(AllOf(is_on_tip, !overlap.IsWalkable()), {tip});
    return overlap;
  }

  // Over a whole disc, a plane is highest and lowest on the rim.
  void AddFace(Real3 a, Real3 b, Real3 c, Real3 slope, bool has_face, Overlap& overlap) const {
    const auto is_over = [&](Real3 point) {
      const double ab = CrossAcross(a - point, b - point);
      const double bc = CrossAcross(b - point, c - point);
      const double ca = CrossAcross(c - point, a - point);
      return AllOf(has_face, AnyOf(Least(Least(ab, bc), ca) >= 0, Most(Most(ab, bc), ca) <= 0));
    };
    const double steepness = std::sqrt(DotAcross(slope, slope));
    const Real3 uphill = slope * (radius_ / Most(steepness, 1e-100));
    const double middle = a.z - DotAcross(slope, a);
    const double lift = radius_ * steepness;
    overlap.AddTop(is_over(uphill), IsWalkable(slope), {middle + lift, slope.x, slope.y, lift});
    overlap.AddLow(is_over(uphill), middle + lift);
    overlap.AddLow(is_over(uphill * -1), middle - lift);
  }

  void AddEdge(Real3 from, Real3 to, Real3 face, bool is_face_walkable, Overlap& overlap) const {
    const Real3 way = to - from;
    const double length = DotAcross(way, way);
    const double across = CrossAcross(from, way);
    const double within = length * radius_ * radius_ - across * across;
    const double nearest = -DotAcross(from, way);
    const double half = std::sqrt(Most(within, 0));
    const bool is_over = AllOf(within > 0, nearest + half > 0, nearest - half < length);

    // The shares of the edge at which it enters the disc and leaves it.
    const double inverse = 1 / Most(length, 1);
    const double entry = Most(nearest - half, 0) * inverse;
    const double exit = Least((nearest + half) * inverse, 1);
    const Real3 top = from + way * Choose(way.z > 0, exit, entry);
    const Real3 slope = Choose(is_face_walkable, face, way * (way.z * inverse));
    overlap.AddTop(is_over, IsWalkable(slope), {top.z, slope.x, slope.y, DotAcross(slope, top)});
    overlap.AddLow(is_over, from.z + way.z * Choose(way.z > 0, entry, exit));
  }

  double radius_;
  double steepest_;
};

}  // namespace throng
