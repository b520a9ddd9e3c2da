// Rays and spheres, against a terrain and against the upright cylinders that actors are.
#pragma once

#include <optional>

#include "common/collision/terrain.h"

namespace throng {

struct Collider;

struct CastHit {
  double share = 1;  // of the way
  Real3 normal;      // of length 1, and against the way
  ActorId actor;     // none for a map or the ground
};

// The same, in the world's terms.
struct RayHit {
  Real3 position;  // of a sphere's middle
  Real3 normal;
  double distance = 0;
  ActorId actor;

  RayHit(const Sweep& sweep, const CastHit& hit)
      : position(sweep.At(hit.share)),
        normal(hit.normal),
        distance(Length(sweep.way) * hit.share),
        actor(hit.actor) {}
};

inline Sweep SweepBetween(Vec3 from, Vec3 to, int32_t radius = 0) {
  return {ToReal(from), ToReal(to) - ToReal(from), static_cast<double>(radius)};
}

// The first hit. A ray does not hit the triangle that it starts on, nor a sphere one that it is leaving.
std::optional<CastHit> CastThrough(const Terrain& terrain, const Sweep& sweep);
inline bool IsClear(const Terrain& terrain, Vec3 from, Vec3 to) {
  return !CastThrough(terrain, SweepBetween(from, to));
}

// The one that an actor at this place stands on, or has jumped from. Null if there is none.
const Collider* ColliderUnder(const Terrain& terrain, Vec3 feet);

struct Cylinder {
  Vec3 feet;
  int32_t radius = 0;
  int32_t height = 0;

  Vec3 Middle() const { return Shifted(feet, 0, 0, height / 2); }
  Vec3 Eyes() const { return Shifted(feet, 0, 0, height - height / 10); }
};

// Where the sweep is within it, as a hit and the share at which it is out again.
std::optional<std::pair<CastHit, double>> CastAt(const Cylinder& cylinder, const Sweep& sweep);

// Whether the one sees the other's eyes or middle.
inline bool CanSee(const Terrain& terrain, const Cylinder& viewer, const Cylinder& target) {
  return IsClear(terrain, viewer.Eyes(), target.Middle()) || IsClear(terrain, viewer.Eyes(), target.Eyes());
}

}  // namespace throng
