#include "common/collision/walls.h"

#include <bit>
#include <tuple>

#include "common/base/simd_dispatch.h"

namespace throng {
namespace {

// A sweep stops this far short, so that rounding to whole units cannot put the cylinder into the wall.
constexpr double kSkin = 1;
// It then moves this much further off, so that it does not meet the same wall again as it slides.
constexpr double kClearance = 2;

// What is left of a triangle between two heights. Some of the points may be the same.
struct Outline {
  static constexpr size_t kEdges = 5;

  // The long side is that from the lowest corner to the highest.
  Real3 long_low;
  Real3 short_low;
  Real3 middle;
  Real3 short_high;
  Real3 long_high;
  double turn = 0;  // above zero if they go anticlockwise
};

void SortByHeight(Real3& low, Real3& high) {
  const Real3 first = low;
  const bool swaps = high.z < low.z;
  low = Choose(swaps, high, low);
  high = Choose(swaps, first, high);
}

Outline OutlineOf(Real3 a, Real3 b, Real3 c, double low, double high) {
  SortByHeight(a, b);
  SortByHeight(b, c);
  SortByHeight(a, b);
  // A side that does not rise is taken whole.
  const auto cut = [](Real3 from, Real3 to, double height, double level) {
    return from +
           (to - from) * Choose(to.z == from.z, level, Clamped((height - from.z) / (to.z - from.z), 0, 1));
  };
  Real3 short_low = cut(Choose(low <= b.z, a, b), Choose(low <= b.z, b, c), low, 0);
  Real3 short_high = cut(Choose(high >= b.z, b, a), Choose(high >= b.z, c, b), high, 1);
  return {
      cut(a, c, low, 0), short_low,          Choose(low > b.z, short_low, Choose(high < b.z, short_high, b)),
      short_high,        cut(a, c, high, 1), CrossAcross(b - a, c - a)};
}

// An edge on the far side of its outline is never the first to be met.
bool IsInTheWay(Real3 from, Real3 to, double turn, double reach) {
  const Real3 way = to - from;
  const double length = DotAcross(way, way);
  const double across = CrossAcross(from, way);
  const double along = -DotAcross(from, way);
  const double beyond = along - Clamped(along, 0, length);
  const double behind = Choose(turn > 0, across, -across);
  return AllOf(length > 0, across * across + beyond * beyond <= reach * reach * length,
               behind * std::abs(behind) <= length);
}

// A way from a point, in the frame of an edge that lies along x from the origin. The share is 1 if it misses.
std::pair<double, Real3> MeetEdge(Real3 from, Real3 way, double length, double radius, double inverse_speed) {
  const Real3 offset{from.x - Clamped(from.x, 0, length), from.y};
  const double distance = DotAcross(offset, offset);
  const double leaving = DotAcross(offset, way);
  const bool is_touching = distance < radius * radius;
  const double touching_share = Choose(leaving * std::abs(leaving) <= kSkin * kSkin * distance, 0, 1);

  const double gap = std::abs(from.y) - radius;
  const double closing = Choose(from.y < 0, way.y, -way.y);
  const double side_share = Choose(gap < 0, 0, Choose(gap < closing, gap / closing, 1));
  const double reached = from.x + way.x * side_share;
  const double corner = Clamped(reached, 0, length);

  const Real3 from_corner{from.x - corner, from.y};
  const double across = CrossAcross(from_corner, way);
  const double within = DotAcross(way, way) * radius * radius - across * across;
  const double approach = -DotAcross(from_corner, way);
  const double corner_share = Choose(AllOf(approach > 0, within >= 0),
                                     Most(approach - std::sqrt(Most(within, 0)), 0) * inverse_speed, 1);

  const bool meets_side = AllOf(gap >= 0, corner == reached);
  return {
      Choose(is_touching, touching_share, Choose(meets_side, side_share, corner_share)),
      Choose(is_touching, offset, Choose(meets_side, Real3{0, from.y}, from_corner + way * corner_share))};
}

Planar RoundedAcross(Real3 way) { return {RoundToInteger(way.x), RoundToInteger(way.y)}; }

}  // namespace

Walls::Walls(const Surroundings& surroundings, Vec3 feet, int32_t radius, int64_t reach,
             const Heights& heights)
    : radius_(radius) {
  const QueryCylinder query{feet, radius + reach + kMargin, heights.low_of_steep + 1, heights.high - 1};
  RunWide([&] {
    surroundings.ForEachBatchIn(query, [&](const TriangleBatch& batch) {
      AddOutlines(batch, heights, static_cast<double>(query.radius));
    });
    for (Edges& edges : edges_) {
      for (size_t lane = 0; lane < kLanes; ++lane) {
        const Real3 way{edges.along_x[lane], edges.along_y[lane]};
        const double length = std::sqrt(DotAcross(way, way));
        const double inverse = 1 / Most(length, 1e-100);
        edges.along_x[lane] = way.x * inverse;
        edges.along_y[lane] = way.y * inverse;
        edges.length[lane] = length;
      }
    }
  });
}

void Walls::AddOutlines(const TriangleBatch& batch, const Heights& heights, double reach) {
  constexpr double kInside = 1e-4;
  const double low_of_rest = static_cast<double>(heights.low) + kInside;
  const double low_of_steep = static_cast<double>(heights.low_of_steep) + kInside;
  const double high = static_cast<double>(heights.high) - kInside;
  const double steepest = heights.steepest;
  std::array<Lanes, Outline::kEdges + 1> x;
  std::array<Lanes, Outline::kEdges + 1> y;
  std::array<uint64_t, kLanes> edges;  // a byte for each edge
  for (size_t lane = 0; lane < kLanes; ++lane) {
    const Real3 a = batch.corners[0][lane];
    const Real3 b = batch.corners[1][lane];
    const Real3 c = batch.corners[2][lane];
    const double low = Choose(IsSteeper(batch.NormalAt(lane), steepest), low_of_steep, low_of_rest);
    Outline outline = OutlineOf(a, b, c, low, high);
    const auto edge = [&](size_t i, Real3 from, Real3 to) {
      x[i][lane] = from.x;
      y[i][lane] = from.y;
      return uint64_t{IsInTheWay(from, to, outline.turn, reach)} << i * kLanes;
    };
    const uint64_t all =
        edge(0, outline.long_low, outline.short_low) | edge(1, outline.short_low, outline.middle) |
        edge(2, outline.middle, outline.short_high) | edge(3, outline.short_high, outline.long_high) |
        edge(4, outline.long_high, outline.long_low);
    edges[lane] = all & (0 - uint64_t{Most(Most(a.z, b.z), c.z) > low});
  }
  x.back() = x.front();
  y.back() = y.front();

  uint64_t mask = 0;
  for (size_t lane = 0; lane < batch.count; ++lane) mask |= edges[lane] << lane;
  for (; mask != 0; mask &= mask - 1, ++count_) {
    const size_t i = std::countr_zero(mask) / kLanes;
    const size_t lane = std::countr_zero(mask) % kLanes;
    if (count_ % kLanes == 0) edges_.emplace_back();
    Edges& last = edges_.back();
    last.x[count_ % kLanes] = x[i][lane];
    last.y[count_ % kLanes] = y[i][lane];
    last.along_x[count_ % kLanes] = x[i + 1][lane] - x[i][lane];
    last.along_y[count_ % kLanes] = y[i + 1][lane] - y[i][lane];
  }
}

Walls::Hit Walls::FirstHit(Real3 from, Real3 way) const {
  const double radius = radius_ + kSkin;
  const double inverse_speed = 1 / Most(DotAcross(way, way), 1e-100);
  Hit first;
  for (const Edges& edges : edges_) {
    Lanes shares;
    Lanes normal_x;
    Lanes normal_y;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const Real3 along{edges.along_x[lane], edges.along_y[lane]};
      const auto local = [&](Real3 vector) {
        return Real3{DotAcross(along, vector), CrossAcross(along, vector)};
      };
      const auto [share, normal] = MeetEdge(local(from - Real3{edges.x[lane], edges.y[lane]}), local(way),
                                            edges.length[lane], radius, inverse_speed);
      shares[lane] = Choose(edges.length[lane] > 0, share, 1);
      normal_x[lane] = normal.x * along.x - normal.y * along.y;
      normal_y[lane] = normal.x * along.y + normal.y * along.x;
    }
    double least = 1;
    for (const double share : shares) least = Least(least, share);
    if (least >= 1) continue;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      if (shares[lane] == least && std::tie(least, normal_x[lane], normal_y[lane]) <
                                       std::tie(first.share, first.normal.x, first.normal.y))
        first = {least, {normal_x[lane], normal_y[lane]}};
    }
  }
  return first;
}

Walls::Slide Walls::Sweep(Planar way) const {
  return count_ == 0 ? Slide{way} : RunWide([&] { return SweepAlongEdges(way); });
}

Walls::Slide Walls::SweepAlongEdges(Planar way) const {
  Slide slide;
  const Real3 wanted{static_cast<double>(way.x), static_cast<double>(way.y)};
  Real3 at;
  Real3 left = wanted;
  Real3 last_normal;
  while (slide.count < slide.normals.size()) {
    const Hit hit = FirstHit(at, left);
    at = at + left * hit.share;
    if (hit.share >= 1) break;
    const Real3 normal = Normalised(hit.normal);
    slide.normals[slide.count++] = RoundedAcross(normal * kUnitsPerMetre);
    left = left * (1 - hit.share);
    left = left - normal * Dot(left, normal);
    // In a corner, along the one wall is into the other.
    const bool is_cornered = Dot(left, wanted) < 0 || Dot(left, last_normal) < -kClearance;
    left = is_cornered ? Normalised(normal + last_normal) * kClearance : left + normal * kClearance;
    last_normal = normal;
  }
  slide.way = RoundedAcross(at);
  return slide;
}

std::optional<Planar> Walls::WayOut() const {
  std::optional<Real3> nearest;
  const auto rank = [](Real3 offset) { return std::tuple(Dot(offset, offset), offset.x, offset.y); };
  for (size_t i = 0; i < count_; ++i) {
    const Edges& edges = edges_[i / kLanes];
    const size_t lane = i % kLanes;
    const Real3 along{edges.along_x[lane], edges.along_y[lane]};
    const Real3 from{-edges.x[lane], -edges.y[lane]};
    const Real3 offset = from - along * Clamped(Dot(from, along), 0, edges.length[lane]);
    if (Dot(offset, offset) < radius_ * radius_ && (!nearest || rank(offset) < rank(*nearest)))
      nearest = offset;
  }
  if (!nearest) return std::nullopt;
  return RoundedAcross(Normalised(*nearest) * (radius_ + kSkin + kClearance) - *nearest);
}

}  // namespace throng
