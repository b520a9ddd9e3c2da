// Casts rays and spheres through the level and the actors, as they are or as a player saw them.
#pragma once

#include <functional>
#include <vector>

#include "server/content/content.h"
#include "server/gameplay/combat/history.h"

namespace throng {

struct RayQuery {
  Sweep sweep;
  std::function<bool(ActorId)>
      may_hit;  // asked of each actor that has a body; with none it meets only the level
  std::span<const ActorId> ignored_colliders;
  std::optional<ViewTime> view;
  ActorId viewer;    // who sees itself where it is now
  size_t limit = 1;  // of actors
};

struct RayResult {
  std::vector<CastHit> hits;  // nearest first: the actors, and then the level if that is what ended it
  size_t cost = 0;            // in a script's instructions
};

class Rays {
 public:
  Rays(World& world, const Bodies& bodies, const History& history, const GameContent& content);

  RayResult Cast(const RayQuery& query);

 private:
  void MeetActors(const RayQuery& query, const Terrain& terrain, double reach, RayResult& result);
  std::optional<CastHit> Meet(const RayQuery& query, const Terrain& terrain, double reach,
                              const History::Sighting& seen) const;

  World& world_;
  const Bodies& bodies_;
  const History& history_;
  std::vector<bool> has_body_;  // by TypeId
};

}  // namespace throng
