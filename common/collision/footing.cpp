#include "common/collision/footing.h"

#include <tuple>

namespace throng {
namespace {

// Less than this of a unit is rounding.
constexpr double kRounding = 1e-3;

struct Slope {
  double x = 0;
  double y = 0;

  double Squared() const { return x * x + y * y; }
};

// A point of a triangle, from the middle of the disc, and the slope of the face or the edge that it is on.
struct Spot {
  Real3 at{0, 0, -HUGE_VAL};
  Slope slope;
};

// The part of a triangle that is over a disc.
struct Overlap {
  double low = HUGE_VAL;
  Spot top;
  Spot walkable_top;

  void Add(const Spot& spot, bool is_walkable) {
    low = std::min(low, spot.at.z);
    if (spot.at.z > top.at.z) top = spot;
    if (is_walkable && spot.at.z > walkable_top.at.z) walkable_top = spot;
  }
  bool IsEmpty() const { return low == HUGE_VAL; }
  bool IsWalkable() const { return walkable_top.at.z + 1 >= top.at.z; }
};

// A slope that is written as exactly the limit may round to a little more.
int64_t SteepestRiseOf(const MovementTuning& tuning) {
  return tuning.walkable_rise + tuning.walkable_rise / 500 + 1;
}

int64_t RoundUp(double height) {
  const auto whole = static_cast<int64_t>(height - kRounding);
  return whole + (height - kRounding > static_cast<double>(whole) ? 1 : 0);
}

class Disc {
 public:
  Disc(Vec3 middle, int64_t radius, const MovementTuning& tuning)
      : centre_(middle),
        middle_{static_cast<double>(middle.x), static_cast<double>(middle.y)},
        box_{Shifted({middle.x, middle.y, -kWorldExtent}, -radius, -radius, 0),
             Shifted({middle.x, middle.y, kWorldExtent}, radius, radius, 0)},
        radius_(static_cast<double>(radius)),
        steepest_(static_cast<double>(SteepestRiseOf(tuning)) / kUnitsPerMetre) {}

  bool MayTouch(const NearTriangle& near) const {
    return box_.Overlaps(near.box) && !IsBeyondASide(near.corners, centre_, radius_);
  }

  // For a level triangle, whose overlap has no more to it.
  bool Touches(const Triangle& triangle) const {
    const Corners corners = Local(triangle);
    return IsOver(corners, 0, 0) || ChordOf(corners[0], corners[1]) || ChordOf(corners[1], corners[2]) ||
           ChordOf(corners[2], corners[0]);
  }

  Overlap OverlapWith(const Triangle& triangle) const {
    const Corners corners = Local(triangle);
    const Real3 normal = Cross(corners[1] - corners[0], corners[2] - corners[0]);
    const Slope face = normal.z != 0 ? Slope{-normal.x / normal.z, -normal.y / normal.z} : Slope{};
    Overlap overlap;
    if (normal.z != 0) AddFace(corners, face, overlap);
    const Slope* walkable = normal.z != 0 && IsWalkable(face) ? &face : nullptr;
    for (size_t i = 0; i < corners.size(); ++i)
      AddEdge(corners[i], corners[(i + 1) % corners.size()], walkable, overlap);

    // It can stand on the tip of anything.
    for (const Real3& corner : corners) {
      if (!overlap.IsWalkable() && corner.z >= std::max({corners[0].z, corners[1].z, corners[2].z}) &&
          corner.x * corner.x + corner.y * corner.y < radius_ * radius_)
        overlap.Add({corner}, true);
    }
    return overlap;
  }

 private:
  using Corners = std::array<Real3, 3>;

  Corners Local(const Triangle& triangle) const {
    return {ToReal(triangle[0]) - middle_, ToReal(triangle[1]) - middle_, ToReal(triangle[2]) - middle_};
  }
  bool IsWalkable(Slope slope) const { return slope.Squared() <= steepest_ * steepest_; }

  static bool IsOver(const Corners& corners, double x, double y) {
    const auto side = [&](const Real3& a, const Real3& b) {
      return (a.x - x) * (b.y - y) - (a.y - y) * (b.x - x);
    };
    const auto [least, most] = std::minmax(
        {side(corners[0], corners[1]), side(corners[1], corners[2]), side(corners[2], corners[0])});
    return (least >= 0) != (most <= 0);
  }

  // The shares of the edge at which it enters the disc and leaves it.
  std::optional<std::pair<double, double>> ChordOf(const Real3& from, const Real3& to) const {
    const Real3 way = to - from;
    const double length = way.x * way.x + way.y * way.y;
    const double across = from.x * way.y - from.y * way.x;
    const double within = length * radius_ * radius_ - across * across;
    if (within <= 0) return std::nullopt;
    const double nearest = -(from.x * way.x + from.y * way.y);
    const double half = std::sqrt(within);
    if (nearest + half <= 0 || nearest - half >= length) return std::nullopt;
    return std::pair(std::max(nearest - half, 0.0) / length, std::min(nearest + half, length) / length);
  }

  // Over a whole disc, a plane is highest and lowest on the rim.
  void AddFace(const Corners& corners, Slope slope, Overlap& overlap) const {
    const double scale = slope.Squared() > 0 ? radius_ / std::sqrt(slope.Squared()) : 0;
    for (const double way : {scale, -scale}) {
      const double x = slope.x * way;
      const double y = slope.y * way;
      if (IsOver(corners, x, y))
        overlap.Add(
            {{x, y, corners[0].z + slope.x * (x - corners[0].x) + slope.y * (y - corners[0].y)}, slope},
            IsWalkable(slope));
    }
  }

  void AddEdge(const Real3& from, const Real3& to, const Slope* walkable_face, Overlap& overlap) const {
    const auto chord = ChordOf(from, to);
    if (!chord) return;
    const Real3 way = to - from;
    const double rise = way.z / (way.x * way.x + way.y * way.y);
    const Slope slope = walkable_face != nullptr ? *walkable_face : Slope{way.x * rise, way.y * rise};
    for (const double share : {chord->first, chord->second})
      overlap.Add({from + way * share, slope}, IsWalkable(slope));
  }

  Vec3 centre_;
  Real3 middle_;
  Box box_;
  double radius_;
  double steepest_;
};

Surface SurfaceAt(const Spot& spot, double sink) {
  const double most = std::max({std::abs(spot.slope.x), std::abs(spot.slope.y), 1.0});
  const double scale = std::min<double>(kUnitsPerMetre, Surface::kMaxRise / most);
  return {static_cast<int32_t>(RoundUp(spot.at.z - sink)),
          static_cast<int32_t>(RoundToInteger(spot.slope.x * scale)),
          static_cast<int32_t>(RoundToInteger(spot.slope.y * scale))};
}

Surface SupportOf(const Spot& spot, const MovementTuning& tuning) {
  return SurfaceAt(
      spot, std::clamp<double>(spot.slope.x * spot.at.x + spot.slope.y * spot.at.y, 0, MaxSinkOf(tuning)));
}

// The higher, and then the flatter. The order is total, so it does not matter which is found first.
bool Outranks(const Surface& a, const Surface& b) {
  const auto rank = [](const Surface& s) {
    return std::tuple(s.height, -(int64_t{s.rise_x} * s.rise_x + int64_t{s.rise_y} * s.rise_y), s.rise_x,
                      s.rise_y);
  };
  return a.height != b.height ? a.height > b.height : rank(a) > rank(b);
}

struct Support {
  Surface surface{INT32_MIN};
  ActorId collider;

  void Offer(const Surface& other, ActorId owner) {
    if (Outranks(other, surface)) *this = {other, owner};
  }
};

}  // namespace

bool IsSteep(const MovementTuning& tuning, const Surface& surface) {
  const int64_t limit = SteepestRiseOf(tuning);
  return int64_t{surface.rise_x} * surface.rise_x + int64_t{surface.rise_y} * surface.rise_y > limit * limit;
}

Footing FindFooting(std::span<const NearTriangle> triangles, const Surface& ground,
                    const MovementTuning& tuning, Vec3 feet) {
  const Disc disc(feet, tuning.radius, tuning);
  const int64_t head = int64_t{feet.z} + tuning.height;
  Footing footing;
  Support walkable{ground};
  Support steep;
  for (const NearTriangle& near : triangles) {
    const auto& [box, corners, collider] = near;
    const bool is_outranked = box.max.z < walkable.surface.height ||
                              (walkable.surface == Surface{box.max.z} && box.max.z <= footing.rim);
    if ((is_outranked && box.max.z < head) || !disc.MayTouch(near)) continue;
    Overlap overlap;
    if (box.min.z != box.max.z) {
      overlap = disc.OverlapWith(corners);
    } else if (disc.Touches(corners)) {
      overlap.Add({{0, 0, static_cast<double>(box.max.z)}}, true);
    }
    if (overlap.IsEmpty()) continue;

    if (const int64_t low = -RoundUp(-overlap.low); low >= head) {
      footing.ceiling = std::min(footing.ceiling, low);
    } else if (overlap.IsWalkable()) {
      footing.rim = std::max(footing.rim, RoundUp(overlap.walkable_top.at.z));
      walkable.Offer(SupportOf(overlap.walkable_top, tuning), collider);
    } else {
      steep.Offer(SurfaceAt(overlap.top, 0), collider);
    }
  }

  // What is steep but no higher than the rim has sunk in with it.
  footing.rim = std::max<int64_t>(footing.rim, walkable.surface.height);
  const bool is_on_steep = steep.surface.height > footing.rim + 1;
  const Support& floor = is_on_steep ? steep : walkable;
  footing.floor = floor.surface;
  footing.collider = floor.collider;
  footing.is_ground = !is_on_steep && floor.surface == ground;
  footing.is_steep = is_on_steep || (footing.is_ground && IsSteep(tuning, ground));
  footing.rim = std::max<int64_t>(footing.rim, floor.surface.height);
  return footing;
}

std::optional<int32_t> WalkableHeightOf(const Triangle& triangle, const MovementTuning& tuning, Vec3 feet) {
  const Overlap overlap = Disc(feet, tuning.radius, tuning).OverlapWith(triangle);
  if (overlap.IsEmpty() || !overlap.IsWalkable()) return std::nullopt;
  return SupportOf(overlap.walkable_top, tuning).height;
}

bool HasLedge(std::span<const NearTriangle> triangles, const MovementTuning& tuning, Vec3 feet,
              int64_t radius, int64_t lowest, int64_t highest) {
  const Disc disc(feet, radius, tuning);
  return std::ranges::any_of(triangles, [&](const NearTriangle& near) {
    if (near.box.max.z < lowest || near.box.min.z > highest || !disc.MayTouch(near) ||
        IsSteep(tuning, near.corners))
      return false;
    const Overlap overlap = disc.OverlapWith(near.corners);
    return !overlap.IsEmpty() && IsBetween(RoundUp(overlap.top.at.z), lowest, highest);
  });
}

bool IsSteep(const MovementTuning& tuning, const Triangle& triangle) {
  const Real3 normal = NormalOf(triangle);
  const double limit = static_cast<double>(SteepestRiseOf(tuning)) / kUnitsPerMetre * normal.z;
  return normal.x * normal.x + normal.y * normal.y > limit * limit;
}

}  // namespace throng
