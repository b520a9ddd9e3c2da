#include "common/collision/walls.h"

#include <tuple>

namespace throng {
namespace {

// A sweep stops this far short, so that rounding to whole units cannot put the cylinder into the wall.
constexpr double kSkin = 1;
// It then moves this much further off, so that it does not meet the same wall again as it slides.
constexpr double kClearance = 2;

// A triangle that two planes have cut.
struct Outline {
  std::array<Real3, 5> points;
  size_t count = 0;

  // Keeps what is above the height or, with a `side` of -1, below it.
  Outline CutAt(double height, double side) const {
    Outline rest;
    for (size_t i = 0; i < count; ++i) {
      const Real3& from = points[i];
      const Real3& to = points[i + 1 < count ? i + 1 : 0];
      const bool is_kept = (from.z - height) * side >= 0;
      if (is_kept) rest.points[rest.count++] = from;
      if (is_kept != ((to.z - height) * side >= 0))
        rest.points[rest.count++] = from + (to - from) * ((height - from.z) / (to.z - from.z));
    }
    return rest;
  }
};

Planar RoundedAcross(Real3 way) { return {RoundToInteger(way.x), RoundToInteger(way.y)}; }

}  // namespace

void Walls::AddOutline(const Triangle& triangle, int64_t low, int64_t high) {
  const Real3 origin{static_cast<double>(feet_.x), static_cast<double>(feet_.y)};
  const Outline whole{
      {ToReal(triangle[0]) - origin, ToReal(triangle[1]) - origin, ToReal(triangle[2]) - origin}, 3};
  constexpr double kInside = 1e-4;
  const Outline outline =
      whole.CutAt(static_cast<double>(low) + kInside, 1).CutAt(static_cast<double>(high) - kInside, -1);
  for (size_t i = 0; i < outline.count; ++i) {
    const Real3& from = outline.points[i];
    const Real3& to = outline.points[i + 1 < outline.count ? i + 1 : 0];
    const Edge edge{{from.x, from.y}, {to.x, to.y}};
    if (edge.from == edge.to) continue;
    if (const Real3 offset = OffsetFrom(edge, {});
        Dot(offset, offset) <= static_cast<double>(reach_ * reach_))
      edges_.push_back(edge);
  }
}

// From the edge's nearest point.
Real3 Walls::OffsetFrom(const Edge& edge, Real3 point) {
  const Real3 along = edge.to - edge.from;
  const Real3 offset = point - edge.from;
  return offset - along * std::clamp(Dot(offset, along) / Dot(along, along), 0.0, 1.0);
}

Walls::Hit Walls::FirstHit(Real3 from, Real3 way) const {
  const double radius = radius_ + kSkin;
  Hit first;
  const auto offer = [&](double share, Real3 normal) {
    if (std::tie(share, normal.x, normal.y) < std::tie(first.share, first.normal.x, first.normal.y))
      first = {share, normal};
  };
  const auto meet_corner = [&](Real3 corner) {
    const Real3 offset = from - corner;
    const double across = offset.x * way.y - offset.y * way.x;
    const double within = Dot(way, way) * radius * radius - across * across;
    if (Dot(offset, way) >= 0 || within < 0) return;
    const double share = std::max(-Dot(offset, way) - std::sqrt(within), 0.0) / Dot(way, way);
    if (share < 1) offer(share, Normalised(offset + way * share));
  };
  for (const Edge& edge : edges_) {
    if (const Real3 offset = OffsetFrom(edge, from); Dot(offset, offset) < radius * radius) {
      if (const Real3 normal = Normalised(offset); Dot(way, normal) < kSkin) offer(0, normal);
      continue;
    }
    const Real3 along = edge.to - edge.from;
    Real3 normal = Normalised({-along.y, along.x});
    if (Dot(from - edge.from, normal) < 0) normal = normal * -1;
    const double gap = Dot(from - edge.from, normal) - radius;
    const double closing = -Dot(way, normal);
    if (gap >= 0 && gap >= closing) continue;
    const double reached = gap >= 0 ? Dot(from + way * (gap / closing) - edge.from, along) : -1;
    if (reached >= 0 && reached <= Dot(along, along)) {
      offer(gap / closing, normal);
    } else {
      meet_corner(edge.from);
      meet_corner(edge.to);
    }
  }
  return first;
}

Walls::Slide Walls::Sweep(Planar way) const {
  Slide slide;
  const Real3 wanted{static_cast<double>(way.x), static_cast<double>(way.y)};
  Real3 at;
  Real3 left = wanted;
  Real3 last_normal;
  while (slide.count < slide.normals.size()) {
    const Hit hit = FirstHit(at, left);
    at = at + left * hit.share;
    if (hit.share >= 1) break;
    slide.normals[slide.count++] = RoundedAcross(hit.normal * kUnitsPerMetre);
    left = left * (1 - hit.share);
    left = left - hit.normal * Dot(left, hit.normal);
    // In a corner, along the one wall is into the other.
    const bool is_cornered = Dot(left, wanted) < 0 || Dot(left, last_normal) < -kClearance;
    left = is_cornered ? Normalised(hit.normal + last_normal) * kClearance : left + hit.normal * kClearance;
    last_normal = hit.normal;
  }
  slide.way = RoundedAcross(at);
  return slide;
}

std::optional<Planar> Walls::WayOut() const {
  std::optional<Real3> nearest;
  const auto rank = [](Real3 offset) { return std::tuple(Dot(offset, offset), offset.x, offset.y); };
  for (const Edge& edge : edges_) {
    const Real3 offset = OffsetFrom(edge, {});
    if (Dot(offset, offset) < radius_ * radius_ && (!nearest || rank(offset) < rank(*nearest)))
      nearest = offset;
  }
  if (!nearest) return std::nullopt;
  return RoundedAcross(Normalised(*nearest) * (radius_ + kSkin + kClearance) - *nearest);
}

}  // namespace throng
