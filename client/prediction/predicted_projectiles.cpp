#include "client/prediction/predicted_projectiles.h"

#include "client/interpolation/fading_error.h"

namespace throng {

void PredictedProjectiles::Add(uint32_t request, TypeId type, const Flight& flight) {
  if (shots_.size() == kMaxShots) shots_.erase(shots_.begin());
  shots_.push_back({request, type, flight, flight.pose});
}

void PredictedProjectiles::Reject(uint32_t request) {
  std::erase_if(shots_, [&](const Shot& shot) { return shot.request == request; });
}

void PredictedProjectiles::Take(const Launched& launched) {
  if (!launched.actor) return Reject(launched.request);
  if (const auto shot = std::ranges::find(shots_, launched.request, &Shot::request); shot != shots_.end())
    shot->actor = launched.actor;
}

void PredictedProjectiles::Remove(ActorId actor) {
  std::erase_if(shots_, [&](const Shot& shot) { return shot.actor == actor; });
}

void PredictedProjectiles::Step(const Terrain& terrain) {
  for (Shot& shot : shots_) {
    shot.previous = shot.flight.pose;
    if (shot.flight.steps_left == 0) {
      ++shot.steps_landed;
    } else if (const std::optional<ProjectileTuning>& tuning =
                   game_.NumbersOf(shot.flight.revision).Type(shot.type).projectile) {
      const std::optional<CastHit> hit = CastThrough(terrain, shot.flight.NextSweep(*tuning));
      shot.flight.Advance(*tuning, hit ? hit->share : 1);
      if (hit) shot.flight.steps_left = 0;
    }
  }
  std::erase_if(shots_, [](const Shot& shot) { return shot.steps_landed > kMaxStepsLanded; });
}

std::vector<PredictedProjectile> PredictedProjectiles::Unconfirmed(double fraction) const {
  std::vector<PredictedProjectile> projectiles;
  for (const Shot& shot : shots_) {
    if (!shot.actor && shot.steps_landed == 0)
      projectiles.push_back({shot.type, Blend(shot.previous, shot.flight.pose, fraction)});
  }
  return projectiles;
}

std::optional<Pose> PredictedProjectiles::PoseOf(ActorId actor, double fraction) const {
  const auto shot = std::ranges::find(shots_, actor, &Shot::actor);
  if (shot == shots_.end()) return std::nullopt;
  return Blend(shot->previous, shot->flight.pose, fraction);
}

}  // namespace throng
