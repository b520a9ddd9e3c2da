#include "common/combat/projectile.h"

#include "common/base/time.h"
#include "common/movement/geometry.h"

namespace throng {
namespace {

Angle PitchOf(Vec3 velocity) {
  return YawOf({static_cast<int32_t>(LengthOf({velocity.x, velocity.y})), velocity.z}).value_or(0);
}

}  // namespace

Flight Flight::From(const ProjectileTuning& tuning, Vec3 position, Vec3 direction) {
  return {{position, YawOf(direction).value_or(0), PitchOf(direction)},
          Rounded(Normalised(ToReal(direction)) * tuning.speed),
          tuning.steps};
}

// With the mean speed of the step, so that the arc is a true parabola.
Sweep Flight::NextSweep(const ProjectileTuning& tuning) const {
  const Real3 mean = ToReal(velocity) - Real3{0, 0, tuning.gravity / 2.0 / kFramesPerSecond};
  return SweepBetween(pose.position, Rounded(ToReal(pose.position) + mean * (1.0 / kFramesPerSecond)),
                      tuning.radius);
}

void Flight::Advance(const ProjectileTuning& tuning, double share) {
  pose.position = Rounded(NextSweep(tuning).At(share));
  --steps_left;
  if (tuning.gravity == 0) return;
  velocity.z = std::max(velocity.z - static_cast<int32_t>(DivideRounded(tuning.gravity, kFramesPerSecond)),
                        -kMaxProjectileSpeed);
  pose.pitch = PitchOf(velocity);
}

bool IsValid(const ProjectileTuning& tuning, const GameDefinition& game) {
  return IsBetween(tuning.speed, 0, kMaxProjectileSpeed) && IsBetween(tuning.gravity, 0, kMaxMovementRate) &&
         IsBetween(tuning.radius, 0, kMaxPawnLength) && IsBetween(tuning.steps, 1, kMaxProjectileSteps) &&
         std::ranges::all_of(tuning.effects,
                             [&](EffectId effect) { return IndexOf(effect) < game.effects.size(); });
}

Flight FlightOf(const GameDefinition& game, TypeId type, const ActorLookup& around,
                const TargetHandle& target, Revision by) {
  const Vec3 eyes = around.CasterBody().Eyes();
  std::optional<Vec3> point =
      target.locations.empty() ? std::nullopt : std::optional(target.locations.front());
  if (const std::optional<Subject> actor = target.actors.empty() || target.actors.front() == around.caster
                                               ? std::nullopt
                                               : around.find(target.actors.front()))
    point = Cylinder{actor->position, 0, actor->height}.Middle();
  const Vec3 direction = point && *point != eyes
                             ? DirectionBetween(eyes, *point)
                             : target.GetDirection().value_or(DirectionOfLook(around.pose));
  Flight flight =
      Flight::From(game.NumbersOf(by).Type(type).projectile.value_or(ProjectileTuning{}), eyes, direction);
  flight.revision = by;
  return flight;
}

}  // namespace throng
