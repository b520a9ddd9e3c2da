#include "server/gameplay/combat/rays.h"

#include <algorithm>

namespace throng {
namespace {

// A long ray looks for actors a piece at a time, and stops once it has enough.
constexpr double kShortestPiece = 8.0 * kUnitsPerMetre;
constexpr double kMaxPiecesOfRay = 64;
constexpr size_t kCostOfCast = 40;

}  // namespace

Rays::Rays(World& world, const Bodies& bodies, const History& history, const GameContent& content)
    : world_(world), bodies_(bodies), history_(history) {
  const GameDefinition& game = world.Game();
  for (size_t i = 0; i < game.types.size(); ++i) {
    const ActorType& type = game.types[i];
    const bool is_solid = content.TraitsOf(static_cast<TypeId>(i)).is_solid;
    has_body_.push_back((type.movement || is_solid || !type.kit.attributes.empty()) && !type.projectile &&
                        !game.ColliderOf(static_cast<TypeId>(i)));
  }
}

RayResult Rays::Cast(const RayQuery& query) {
  Terrain terrain = world_.GetTerrain().Without(query.ignored_colliders);
  if (query.view) terrain.clock = query.view->colliders;
  const std::optional<CastHit> wall = CastThrough(terrain, query.sweep);
  RayResult result{.cost = kCostOfCast * (query.sweep.radius > 0 ? 4 : 1)};
  if (query.may_hit) MeetActors(query, terrain, wall ? wall->share : 1, result);
  if (wall && result.hits.size() < query.limit) result.hits.push_back(*wall);
  return result;
}

void Rays::MeetActors(const RayQuery& query, const Terrain& terrain, double reach, RayResult& result) {
  const Sweep& sweep = query.sweep;
  const double length = Length({sweep.way.x, sweep.way.y}) * reach;
  const auto pieces = static_cast<int>(std::min(length / kShortestPiece, kMaxPiecesOfRay)) + 1;
  const int32_t widest = history_.Widest() + History::kTolerance;
  const int64_t radius = static_cast<int64_t>(length / pieces / 2 + sweep.radius) + widest + 1;
  const bool rewinds = query.view && !history_.IsEmpty();
  const auto may_touch = [&](Vec3 feet, int32_t margin) {
    ++result.cost;
    const int32_t slack = margin + History::kTolerance;
    return CastAt({Shifted(feet, 0, 0, -slack), widest + margin, history_.Tallest() + 2 * slack}, sweep)
        .has_value();
  };
  std::vector<CastHit>& hits = result.hits;
  const auto consider = [&](const History::Sighting& seen) {
    if (!has_body_[IndexOf(world_.TypeIdOf(seen.actor))]) return;
    if (const std::optional<CastHit> hit = Meet(query, terrain, reach, seen);
        hit && query.may_hit(seen.actor))
      hits.push_back(*hit);
  };

  if (rewinds && world_.Contains(query.viewer))
    consider({query.viewer, world_.PoseOf(query.viewer).position});
  for (int piece = 0; piece < pieces; ++piece) {
    const Vec3 middle = Rounded(sweep.At(reach * (piece + 0.5) / pieces));
    if (rewinds) {
      history_.ForEachSeen(*query.view, middle, radius, may_touch, [&](const History::Sighting& seen) {
        if (seen.actor != query.viewer) consider(seen);
      });
    } else {
      const Locator::Nearby nearby = world_.Near(middle, radius, std::nullopt);
      result.cost += nearby.Cost();
      for (const Slot slot : nearby.slots) {
        if (const Vec3 feet = world_.Poses()[slot].position; may_touch(feet, 0))
          consider({world_.IdAt(slot), feet});
      }
    }
    std::ranges::sort(hits, {}, [](const CastHit& hit) { return std::pair(hit.share, hit.actor); });
    hits.erase(std::ranges::unique(hits, {}, &CastHit::actor).begin(), hits.end());
    hits.resize(std::min(hits.size(), query.limit));
    if (hits.size() == query.limit && hits.back().share <= reach * (piece + 1) / pieces) break;
  }
}

// A rewound ray may pass an actor by the tolerance, but not with a wall between them.
std::optional<CastHit> Rays::Meet(const RayQuery& query, const Terrain& terrain, double reach,
                                  const History::Sighting& seen) const {
  Cylinder body = bodies_.CylinderOf(seen.actor);
  body.feet = seen.position;
  const auto grown = [&](Vec3 feet) {
    return Cylinder{Shifted(feet, 0, 0, -History::kTolerance), body.radius + History::kTolerance,
                    body.height + 2 * History::kTolerance};
  };
  if (seen.teleported_to && !CastAt(grown(*seen.teleported_to), query.sweep)) return std::nullopt;

  auto within = CastAt(body, query.sweep);
  if (!within && query.view) {
    within = CastAt(grown(body.feet), query.sweep);
    const double nearest = within ? (within->first.share + within->second) / 2 : 0;
    if (!within || nearest > reach || !IsClear(terrain, Rounded(query.sweep.At(nearest)), body.Middle()))
      return std::nullopt;
  }
  if (!within || within->first.share > reach) return std::nullopt;
  return CastHit{within->first.share, within->first.normal, seen.actor};
}

}  // namespace throng
