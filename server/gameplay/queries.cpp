#include "server/gameplay/queries.h"

#include <algorithm>
#include <utility>

namespace throng {
namespace {

// A search for a few actors starts this small, and widens until it has them.
constexpr double kFirstRadius = 8.0 * kUnitsPerMetre;
constexpr double kWidening = 4;

constexpr size_t kCostPerCandidate = 2;

bool IsInCone(const Query::Cone& cone, Vec3 tip, Vec3 point, double distance) {
  const auto [x, y, z] = cone.axis;
  return x * (point.x - tip.x) + y * (point.y - tip.y) + z * (point.z - tip.z) >=
         cone.min_cosine * distance - 1;
}

}  // namespace

QueryResult Find(World& world, const Query& query) {
  QueryResult result;
  std::vector<std::pair<double, ActorId>> hits;
  for (double radius = query.limit < kMaxActors ? kFirstRadius : query.radius;; radius *= kWidening) {
    radius = std::min(radius, query.radius);
    hits.clear();
    const Locator::Nearby nearby = world.Near(query.centre, static_cast<int64_t>(radius) + 1, query.type);
    result.cost += kCostPerCandidate * nearby.slots.size() + nearby.Cost();
    for (const Slot slot : nearby.slots) {
      const ActorId actor = world.IdAt(slot);
      const Vec3 position = world.PoseOf(actor).position;
      const double distance = ExactDistance(position, query.centre);
      if (distance > radius || actor == query.except) continue;
      if (query.cone && !IsInCone(*query.cone, query.centre, position, distance)) continue;
      hits.emplace_back(distance, actor);
    }
    if (hits.size() >= query.limit || radius == query.radius) break;
    if (nearby.slots.size() == world.SlotsOf(query.type).size()) radius = query.radius;
  }
  const auto last = hits.begin() + static_cast<ptrdiff_t>(std::min(query.limit, hits.size()));
  std::ranges::partial_sort(hits, last);
  for (auto hit = hits.begin(); hit != last; ++hit) result.actors.push_back(hit->second);
  return result;
}

std::vector<ActorId> ActorsOf(const World& world, TypeId type) {
  std::vector<ActorId> actors;
  for (const Slot slot : world.SlotsOf(type)) actors.push_back(world.IdAt(slot));
  std::ranges::sort(actors);
  return actors;
}

}  // namespace throng
