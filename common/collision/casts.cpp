#include "common/collision/casts.h"

#include <tuple>

#include "common/collision/colliders.h"
#include "common/collision/geometry_index.h"

namespace throng {
namespace {

// The shares of a way between which it is within `radius` of the origin.
std::optional<std::pair<double, double>> SpanWithin(Real3 from, Real3 way, double radius) {
  const double length = Dot(way, way);
  if (length == 0)
    return Dot(from, from) <= radius * radius ? std::optional(std::pair(-HUGE_VAL, HUGE_VAL)) : std::nullopt;
  const Real3 across = Cross(from, way);
  const double within = length * radius * radius - Dot(across, across);
  if (within < 0) return std::nullopt;
  return std::pair((-Dot(from, way) - std::sqrt(within)) / length,
                   (-Dot(from, way) + std::sqrt(within)) / length);
}

// The first hit of one sweep, in the space that it is given in.
class Caster {
 public:
  explicit Caster(const Sweep& sweep) : sweep_(sweep) {}

  const std::optional<CastHit>& First() const { return first_; }

  // Ties go by the normal, so that the order of the triangles does not matter.
  void Offer(double share, Real3 normal, ActorId actor = {}) {
    if (share > reach_) return;
    normal = Normalised(normal);
    if (first_ && share == reach_ &&
        std::tie(normal.z, normal.x, normal.y) <=
            std::tie(first_->normal.z, first_->normal.x, first_->normal.y))
      return;
    first_ = {reach_ = share, normal, actor};
  }

  void Meet(const Geometry& geometry) {
    const GeometryIndex& index = *geometry.index;
    index.triangle_tree.ForEachAlong(sweep_, reach_, [&](uint32_t place) { Meet(index.triangles[place]); });
    index.patch_tree.ForEachAlong(sweep_, reach_, [&](uint32_t place) {
      index.patches[place].ForEachTriangle(geometry.field, [&](const Triangle& triangle) { Meet(triangle); });
    });
  }

  void MeetGround(const Terrain& terrain) {
    if (terrain.has_flat_ground && sweep_.way.z < 0 && sweep_.from.z >= 0) {
      const double share = std::max(sweep_.from.z - sweep_.radius, 0.0) / -sweep_.way.z;
      if (share <= reach_ && !terrain.FieldAt(Rounded(sweep_.At(share)))) Offer(share, {0, 0, 1});
    }
    terrain.ForEachMap([&](const Geometry& map) {
      const Box field = map.index->patch_tree.Extent();
      if (field.IsEmpty()) return;
      for (const int32_t x : {field.min.x, field.max.x}) MeetCliff(terrain, {1, 0, 0}, x);
      for (const int32_t y : {field.min.y, field.max.y}) MeetCliff(terrain, {0, 1, 0}, y);
    });
  }

 private:
  void Meet(const Triangle& triangle) {
    const std::array corners{ToReal(triangle[0]) - sweep_.from, ToReal(triangle[1]) - sweep_.from,
                             ToReal(triangle[2]) - sweep_.from};
    if (sweep_.radius == 0) return MeetWithRay(corners);
    MeetFace(corners);
    for (size_t i = 0; i < corners.size(); ++i) {
      MeetEdge(corners[i], corners[(i + 1) % corners.size()]);
      MeetCorner(corners[i]);
    }
  }

  // Two triangles work out the same number for the edge that they share, so no ray slips between them.
  static bool PassesThrough(const std::array<Real3, 3>& corners, Real3 way) {
    const auto [least, most] =
        std::minmax({Dot(Cross(corners[0], corners[1]), way), Dot(Cross(corners[1], corners[2]), way),
                     Dot(Cross(corners[2], corners[0]), way)});
    return least >= 0 || most <= 0;
  }

  void MeetWithRay(const std::array<Real3, 3>& corners) {
    if (!PassesThrough(corners, sweep_.way)) return;
    const Real3 normal = Cross(corners[1] - corners[0], corners[2] - corners[0]);
    const double closing = Dot(normal, sweep_.way);
    if (closing == 0) return;
    if (const double share = Dot(normal, corners[0]) / closing; share > 0)
      Offer(share, closing > 0 ? normal * -1 : normal);
  }

  void MeetFace(std::array<Real3, 3> corners) {
    Real3 normal = Normalised(Cross(corners[1] - corners[0], corners[2] - corners[0]));
    if (Dot(normal, corners[0]) > 0) normal = normal * -1;
    const double closing = -Dot(normal, sweep_.way);
    if (closing <= 0) return;
    const double share = std::max(-Dot(normal, corners[0]) - sweep_.radius, 0.0) / closing;
    for (Real3& corner : corners) corner = corner - sweep_.way * share;
    if (share <= reach_ && PassesThrough(corners, normal)) Offer(share, normal);
  }

  void MeetEdge(Real3 from, Real3 to) {
    const Real3 along = Normalised(to - from);
    const auto across = [&](Real3 vector) { return vector - along * Dot(vector, along); };
    const Real3 start = across(from * -1);
    const Real3 way = across(sweep_.way);
    const auto span = Dot(start, way) < 0 ? SpanWithin(start, way, sweep_.radius) : std::nullopt;
    if (!span) return;
    const double share = std::max(span->first, 0.0);
    const double reached = Dot(sweep_.way * share - from, along);
    if (reached >= 0 && reached <= Dot(to - from, along)) Offer(share, start + way * share);
  }

  void MeetCorner(Real3 corner) {
    const auto span =
        Dot(corner, sweep_.way) > 0 ? SpanWithin(corner * -1, sweep_.way, sweep_.radius) : std::nullopt;
    if (span) Offer(std::max(span->first, 0.0), sweep_.way * std::max(span->first, 0.0) - corner);
  }

  // The ground may step up or down at the side of a heightfield.
  void MeetCliff(const Terrain& terrain, Real3 axis, double place) {
    const double speed = Dot(sweep_.way, axis);
    if (speed == 0) return;
    const double crossing = (place - Dot(sweep_.from, axis)) / speed;
    const double share = std::max(crossing - sweep_.radius / std::abs(speed), 0.0);
    if (crossing < 0 || share > reach_) return;
    const Real3 ahead = axis * (speed > 0 ? 1 : -1);
    const Real3 at = sweep_.At(crossing);
    const auto ground_at = [&](Real3 point) {
      return terrain.FieldAt(Rounded(point))
          .value_or(Surface{terrain.has_flat_ground ? 0 : -kWorldExtent})
          .height;
    };
    if (at.z >= ground_at(at - ahead) && at.z < ground_at(at + ahead)) Offer(share, ahead * -1);
  }

  Sweep sweep_;
  double reach_ = 1;
  std::optional<CastHit> first_;
};

}  // namespace

std::optional<CastHit> CastThrough(const Terrain& terrain, const Sweep& sweep) {
  Caster caster(sweep);
  caster.MeetGround(terrain);
  terrain.ForEachMap([&](const Geometry& map) { caster.Meet(map); });
  if (terrain.colliders == nullptr) return caster.First();

  Box box{Rounded(sweep.from), Rounded(sweep.from)};
  box.Include(Rounded(sweep.At(caster.First().value_or(CastHit{}).share)));
  for (const Colliders::Entry* entry :
       terrain.colliders->Reaching(box.Grown(static_cast<int64_t>(sweep.radius) + 1))) {
    if (terrain.Ignores(entry->collider.actor)) continue;
    const Placement placement(entry->collider.PoseAt(terrain.clock));
    Caster local({placement.ToLocal(sweep.from), placement.TurnToLocal(sweep.way), sweep.radius});
    local.Meet(*entry->geometry);
    if (const std::optional<CastHit>& hit = local.First())
      caster.Offer(hit->share, placement.TurnToWorld(hit->normal), entry->collider.actor);
  }
  return caster.First();
}

const Collider* ColliderUnder(const Terrain& terrain, Vec3 feet) {
  constexpr int32_t kRadius = FromMetres(0.3);
  constexpr int32_t kDepth = FromMetres(2);
  if (terrain.colliders == nullptr ||
      !terrain.colliders->MayReach(Box::Around(feet, kRadius, kDepth, kRadius)))
    return nullptr;
  const std::optional<CastHit> hit =
      CastThrough(terrain, SweepBetween(Shifted(feet, 0, 0, 2 * int64_t{kRadius}),
                                        Shifted(feet, 0, 0, kRadius - kDepth), kRadius));
  const Colliders::Entry* entry = hit ? terrain.colliders->Find(hit->actor) : nullptr;
  return entry != nullptr ? &entry->collider : nullptr;
}

// A sphere counts as the cylinder that holds it.
std::optional<std::pair<CastHit, double>> CastAt(const Cylinder& cylinder, const Sweep& sweep) {
  const Real3 from = sweep.from - ToReal(cylinder.Middle());
  const auto across =
      SpanWithin({from.x, from.y}, {sweep.way.x, sweep.way.y}, cylinder.radius + sweep.radius);
  const auto up = SpanWithin({from.z}, {sweep.way.z}, cylinder.height / 2.0 + sweep.radius);
  if (!across || !up) return std::nullopt;
  const double entry = std::max({across->first, up->first, 0.0});
  const double exit = std::min({across->second, up->second, 1.0});
  if (entry > exit) return std::nullopt;
  const Real3 at = from + sweep.way * entry;
  const Real3 side = entry == up->first ? Real3{0, 0, at.z} : Real3{at.x, at.y};
  return std::pair(CastHit{entry, Normalised(entry == 0 ? sweep.way * -1 : side)}, exit);
}

}  // namespace throng
