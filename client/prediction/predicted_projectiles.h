// The projectiles of the pawn's abilities. Each flies here from the moment that it is asked for, and the
// server's actor is drawn in its place once that has arrived.
#pragma once

#include <optional>
#include <vector>

#include "common/combat/projectile.h"

namespace throng {

// One that has no actor yet.
struct PredictedProjectile {
  TypeId type{};
  Pose pose;
};

class PredictedProjectiles {
 public:
  explicit PredictedProjectiles(const GameDefinition& game) : game_(game) {}

  void Add(uint32_t request, TypeId type, const Flight& flight);
  void Reject(uint32_t request);
  void Take(const Launched& launched);
  void Remove(ActorId actor);
  void Clear() { shots_.clear(); }

  void Step(const Terrain& terrain);

  // Both are this far from the last step to the next.
  std::vector<PredictedProjectile> Unconfirmed(double fraction) const;
  std::optional<Pose> PoseOf(ActorId actor, double fraction) const;

 private:
  // The oldest makes room beyond this many.
  static constexpr size_t kMaxShots = 1024;
  // One that has landed here and still flies on the server has bounced, or the server knows better.
  static constexpr int kMaxStepsLanded = kFramesPerSecond / 2;

  struct Shot {
    uint32_t request = 0;
    TypeId type{};
    Flight flight;
    Pose previous;
    ActorId actor;
    int steps_landed = 0;
  };

  const GameDefinition& game_;
  std::vector<Shot> shots_;
};

}  // namespace throng
