#include "server/gameplay/combat/projectiles.h"

#include "common/movement/geometry.h"

namespace throng {

const ProjectileTuning& Projectiles::TuningOf(ActorId projectile, Revision by) const {
  static const ProjectileTuning none;
  const std::optional<ProjectileTuning>& tuning =
      world_.Game().Tuned(world_.TypeOf(projectile), by).projectile;
  return tuning ? *tuning : none;
}

void Projectiles::Add(ActorId actor) {
  const Pose& pose = world_.PoseOf(actor);
  if (!world_.TypeOf(actor).projectile) return;
  const Revision by = world_.Game().tunings.current;
  shots_[actor] = {Flight::From(TuningOf(actor, by), pose.position, DirectionOfLook(pose))};
  shots_[actor].flight.revision = by;
}

void Projectiles::Aim(ActorId projectile, Vec3 direction, std::optional<ActorId> source) {
  Shot& shot = shots_[projectile];
  Flight flight =
      Flight::From(TuningOf(projectile, shot.flight.revision), world_.PoseOf(projectile).position, direction);
  flight.steps_left = shot.flight.steps_left;
  flight.revision = shot.flight.revision;
  shot = {flight, source.value_or(shot.source)};
  world_.SetPose(projectile, flight.pose);
}

ActorId Projectiles::Launch(TypeId type, const Flight& flight, ActorId source) {
  const Result<ActorId> actor =
      lifecycle_.Spawn({type, flight.pose, {}, world_.OwnerOf(source)},
                       [&](ActorId projectile) { shots_[projectile] = {flight, source}; });
  return actor ? *actor : ActorId{};
}

void Projectiles::ListRevisions(RevisionSet& used) const {
  for (const auto& [projectile, shot] : shots_) used.set(IndexOf(shot.flight.revision));
}

// All are swept before any is moved, since each move would make the next search dearer.
void Projectiles::Step() {
  if (shots_.empty() && landings_.empty()) return;
  std::erase_if(shots_, [this](const auto& entry) { return !world_.Contains(entry.first); });
  for (auto& [projectile, shot] : shots_) Fly(projectile, shot);
  for (const auto& [projectile, shot] : shots_) world_.SetPose(projectile, shot.flight.pose);
  for (const ScriptBudget budget(hooks_.scheduler, Work::kImpacts); !landings_.empty() && budget.IsLeft();
       landings_.pop_front())
    Land(landings_.front());
}

void Projectiles::Fly(ActorId projectile, Shot& shot) {
  // It stays this far off what it hits, so that it can fly on from there.
  constexpr double kClearance = 2;
  shot.flight.pose.position = world_.PoseOf(projectile).position;
  if (shot.has_landed || world_.ParentOf(projectile)) return;
  shot.has_landed = shot.flight.steps_left == 0;
  if (shot.has_landed) return landings_.push_back({projectile});

  const ProjectileTuning& tuning = TuningOf(projectile, shot.flight.revision);
  const Sweep sweep = shot.flight.NextSweep(tuning);
  const ActorId mount = world_.Contains(shot.source) ? world_.ParentOf(shot.source) : ActorId{};
  const auto may_hit = [&](ActorId actor) {
    return actor != shot.source && actor != mount &&
           !IsOpen(world_.Game(), bodies_.PlaybackOf(actor), ActionKind::kInvulnerable,
                   bodies_.OverdueOf(actor));
  };
  const std::vector<CastHit> hits = rays_.Cast({sweep, may_hit, {&shot.source, 1}}).hits;
  shot.flight.Advance(tuning, 1);
  if (hits.empty()) return;
  const RayHit hit(sweep, hits.front());
  shot.flight.pose.position = Rounded(hit.position + hit.normal * kClearance);
  shot.has_landed = true;
  landings_.push_back({projectile, hit});
}

// It is destroyed unless its hook aims it anew.
void Projectiles::Land(const Landing& landing) {
  const auto is_landed = [&] {
    return world_.Contains(landing.projectile) && shots_.at(landing.projectile).has_landed;
  };
  if (!is_landed()) return;
  if (const std::optional<RayHit>& hit = landing.hit) {
    const ActorId source = shots_.at(landing.projectile).source;
    const Revision by = shots_.at(landing.projectile).flight.revision;
    const std::vector<EffectId>& effects = TuningOf(landing.projectile, by).effects;
    if (!effects.empty() && world_.Contains(hit->actor))
      components_.ApplyEffects(hit->actor, effects, {.source = source, .revision = by});
    if (world_.Contains(landing.projectile)) hooks_.impact(landing.projectile, *hit, source);
  }
  if (is_landed()) lifecycle_.Destroy(landing.projectile);
}

}  // namespace throng
