// Flies the actors whose types have a Projectile, a sweep on each frame, until they hit something or their
// life ends.
#pragma once

#include <deque>
#include <map>

#include "common/combat/projectile.h"
#include "server/gameplay/combat/rays.h"
#include "server/gameplay/lifecycle.h"

namespace throng {

class Projectiles {
 public:
  Projectiles(World& world, const Bodies& bodies, Rays& rays, AbilityComponents& components,
              Lifecycle& lifecycle, const Hooks& hooks)
      : world_(world),
        bodies_(bodies),
        rays_(rays),
        components_(components),
        lifecycle_(lifecycle),
        hooks_(hooks) {}

  // For a new actor, which flies the way that it faces.
  void Add(ActorId actor);
  // The direction is a metre long. It does not hit its source, and its life goes on.
  void Aim(ActorId projectile, Vec3 direction, std::optional<ActorId> source);
  // For an ability. Returns no actor if the world is full.
  ActorId Launch(TypeId type, const Flight& flight, ActorId source);

  void Step();
  void ListRevisions(RevisionSet& used) const;

 private:
  struct Shot {
    Flight flight;
    ActorId source;
    bool has_landed = false;
  };

  // With no hit, its life has ended.
  struct Landing {
    ActorId projectile;
    std::optional<RayHit> hit;
  };

  ProjectileTuning const& TuningOf(ActorId projectile, Revision by) const;
  void Fly(ActorId projectile, Shot& shot);
  void Land(const Landing& landing);

  World& world_;
  const Bodies& bodies_;
  Rays& rays_;
  AbilityComponents& components_;
  Lifecycle& lifecycle_;
  const Hooks& hooks_;
  std::map<ActorId, Shot> shots_;
  std::deque<Landing> landings_;
};

}  // namespace throng
