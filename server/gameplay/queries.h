// Finds actors by where they are now.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "common/movement/geometry.h"
#include "server/world/world.h"

namespace throng {

struct Query {
  // From one corner of the world to the other, and more.
  static constexpr double kEverywhere = 4.0 * kWorldExtent;

  struct Cone {
    Triple axis{};          // of length 1
    double min_cosine = 0;  // of the angle to it
  };

  Vec3 centre;
  double radius = kEverywhere;  // in units
  std::optional<Cone> cone;     // with its tip at the centre
  std::optional<TypeId> type;   // with its variants; or any
  ActorId except;
  size_t limit = kMaxActors;
};

struct QueryResult {
  std::vector<ActorId> actors;  // nearest first
  size_t cost = 0;              // in a script's instructions
};

// It looks at no actor of another type than the query's.
QueryResult Find(World& world, const Query& query);

// In the order of their slots.
std::vector<ActorId> ActorsOf(const World& world, TypeId type);

}  // namespace throng
