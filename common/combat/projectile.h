// The flight of a projectile, which the server and its owner work out alike.
#pragma once

#include "common/abilities/validation.h"
#include "common/collision/casts.h"
#include "common/game/game_definition.h"

namespace throng {

struct Flight {
  Pose pose;
  Vec3 velocity;
  int32_t steps_left = 0;
  Revision revision{};  // of its tuning

  // The direction is a metre long.
  static Flight From(const ProjectileTuning& tuning, Vec3 position, Vec3 direction);

  // The path of its next step.
  Sweep NextSweep(const ProjectileTuning& tuning) const;
  // Goes that share of it.
  void Advance(const ProjectileTuning& tuning, double share);
};

bool IsValid(const ProjectileTuning& tuning, const GameDefinition& game);
// An ability's projectile starts at the caster's eyes, and goes toward the target or else the way that it
// looks.
Flight FlightOf(const GameDefinition& game, TypeId type, const ActorLookup& around,
                const TargetHandle& target, Revision by);

}  // namespace throng
