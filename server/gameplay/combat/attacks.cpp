#include "server/gameplay/combat/attacks.h"

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "common/movement/geometry.h"

namespace throng {

// Each hit window is a swing. A ray is cast once, on its first step.
std::vector<Attacks::Stroke> Attacks::ListStrokes(std::span<const MontageStep> montage_steps) {
  const GameDefinition& game = world_.Game();
  const auto opens_swing = [&](const Firing& firing) {
    return game.Montage(firing.montage, firing.revision).actions[firing.action].kind == ActionKind::kHit;
  };
  std::vector<Stroke> strokes;
  swings_.resize(world_.Poses().size());
  for (const MontageStep& montage_step : montage_steps) {
    if (!montage_step.strikes || !montage_step.playback.attack || history_.IsEmpty()) continue;
    const AttackDefinition& attack =
        game.Attack(*montage_step.playback.attack, montage_step.playback.revision);
    std::shared_ptr<Swing>& swing = swings_[montage_step.actor.slot];
    const bool opens = !swing || swing->key != montage_step.playback.key ||
                       std::ranges::any_of(montage_step.fired, opens_swing);
    if (opens) swing = std::make_shared<Swing>(Swing{montage_step.playback.key, attack.max_targets});
    if (swing->hits_left > 0 && (attack.shape.ray == 0 || opens))
      strokes.push_back({&montage_step, &attack, swing});
  }
  return strokes;
}

// Shapes are searched on any thread, a few at a time. An actor has at most one of these steps.
void Attacks::Sweep(std::span<const MontageStep> montage_steps) {
  constexpr size_t kStrokesPerPiece = 8;
  constexpr size_t kStrokesPerBatch = 256;  // which bounds the targets that are held before the limit applies
  std::vector<Stroke> strokes = ListStrokes(montage_steps);
  for (size_t first = 0; first < strokes.size() && waiting_.size() < kMaxWaitingSweeps;
       first += kStrokesPerBatch) {
    const std::span batch =
        std::span(strokes).subspan(first, std::min(kStrokesPerBatch, strokes.size() - first));
    workers_.ForEach((batch.size() + kStrokesPerPiece - 1) / kStrokesPerPiece, [&](size_t piece) {
      for (Stroke& stroke :
           batch | std::views::drop(piece * kStrokesPerPiece) | std::views::take(kStrokesPerPiece)) {
        if (stroke.attack->shape.ray == 0)
          stroke.targets = FindInShape(*stroke.step, *stroke.attack, *stroke.swing);
      }
    });
    for (Stroke& stroke : batch) Enqueue(std::move(stroke));
  }
}

void Attacks::Enqueue(Stroke stroke) {
  if (waiting_.size() == kMaxWaitingSweeps) return;
  auto& [step, attack, swing, targets] = stroke;
  if (attack->shape.ray > 0) targets = FindOnRay(*step, *attack);
  targets.resize(std::min(targets.size(), kMaxWaitingTargets - waiting_targets_));
  if (targets.empty()) return;
  std::ranges::reverse(targets);
  swing->touched.insert(swing->touched.end(), targets.begin(), targets.end());
  std::ranges::sort(swing->touched);
  waiting_targets_ += targets.size();
  waiting_.push_back({swing,
                      {step->actor, {}, attack, PowerOf(*attack, step->playback.held)},
                      std::move(targets),
                      step->playback.revision});
}

std::vector<ActorId> Attacks::FindInShape(const MontageStep& montage_step, const AttackDefinition& attack,
                                          const Swing& swing) const {
  const Pose& pose = world_.PoseOf(montage_step.actor);
  const PlacedShape shape(attack.shape, pose);
  const int32_t widest = history_.Widest() + History::kTolerance;
  const int64_t radius = int64_t{attack.shape.reach} + attack.shape.width + widest;
  Terrain terrain = world_.GetTerrain();
  terrain.clock = montage_step.view.colliders;
  const bool has_walls = !terrain.IsBareIn(
      Box::Around(pose.position, radius, history_.Tallest(), attack.shape.height + history_.Tallest()));

  std::vector<std::pair<int64_t, ActorId>> touched;
  const auto may_touch = [&](Vec3 feet, int32_t margin) {
    return margin > 0 || shape.Touches(feet, widest, history_.Tallest());
  };
  history_.ForEachSeen(
      montage_step.view, pose.position, radius, may_touch, [&](const History::Sighting& seen) {
        if (seen.actor == montage_step.actor || std::ranges::binary_search(swing.touched, seen.actor)) return;
        const Cylinder body = bodies_.CylinderOf(seen.actor);
        const auto touches = [&](Vec3 feet) {
          return shape.Touches(feet, body.radius + History::kTolerance, body.height) &&
                 (!has_walls || CanSee(terrain.Without(seen.actor), bodies_.CylinderOf(montage_step.actor),
                                       {feet, body.radius, body.height}));
        };
        if (touches(seen.position) && CanBeHit(seen.actor, attack) &&
            (!seen.teleported_to || touches(*seen.teleported_to)))
          touched.emplace_back(DistanceBetween(seen.position, pose.position), seen.actor);
      });
  std::ranges::sort(touched);
  std::vector<ActorId> targets(touched.size());
  std::ranges::transform(touched, targets.begin(), &std::pair<int64_t, ActorId>::second);
  return targets;
}

// It finds more than it may hit, since any may refuse.
std::vector<ActorId> Attacks::FindOnRay(const MontageStep& montage_step, const AttackDefinition& attack) {
  const ActorId shooter = montage_step.actor;
  const Real3 way = Normalised(ToReal(DirectionOfLook(world_.PoseOf(shooter)))) * attack.shape.ray;
  const auto may_hit = [&](ActorId actor) {
    return actor != shooter && actor != world_.ParentOf(shooter) && CanBeHit(actor, attack);
  };
  const std::optional<ViewTime> view =
      bodies_.IsPawn(shooter) ? std::optional(montage_step.view) : std::nullopt;
  std::vector<ActorId> targets;
  for (const CastHit& hit : rays_
                                .Cast({{ToReal(bodies_.CylinderOf(shooter).Eyes()), way},
                                       may_hit,
                                       {&shooter, 1},
                                       view,
                                       {},
                                       kMaxTargetsOfSwing})
                                .hits) {
    if (hit.actor && may_hit(hit.actor)) targets.push_back(hit.actor);
  }
  return targets;
}

// A defence is not rewound: a dodge that the server has begun holds against any attacker.
bool Attacks::CanBeHit(ActorId actor, const AttackDefinition& attack) const {
  const AbilityKit& kit = world_.TypeOf(actor).kit;
  const auto has = [&](const AttributeAmount& damage) { return kit.PlaceOf(damage.attribute).has_value(); };
  return std::ranges::any_of(attack.damage, has) &&
         !IsOpen(world_.Game(), bodies_.PlaybackOf(actor), ActionKind::kInvulnerable,
                 bodies_.OverdueOf(actor));
}

void Attacks::Land() {
  for (const ScriptBudget budget(hooks_.scheduler, Work::kHits); !waiting_.empty() && budget.IsLeft();) {
    auto& [swing, hit, targets, revision] = waiting_.front();
    if (swing->hits_left == 0 || targets.empty()) {
      waiting_targets_ -= targets.size();
      waiting_.pop_front();
      continue;
    }
    hit.target = targets.back();
    targets.pop_back();
    --waiting_targets_;
    if (Land(hit, revision)) --swing->hits_left;
  }
}

void Attacks::ListRevisions(RevisionSet& used) const {
  for (const Contacts& contacts : waiting_) used.set(IndexOf(contacts.revision));
}

void Attacks::DropOthers(const RevisionSet& kept) {
  for (Contacts& contacts : waiting_) {
    if (!kept[IndexOf(contacts.revision)]) contacts.swing->hits_left = 0;
  }
}

// Returns false if the target has gone, or refuses the hit.
bool Attacks::Land(const Hit& hit, Revision by) {
  if (!world_.Contains(hit.target)) return false;
  const std::optional<Amount> power = hooks_.judge_hit(hit);
  if (!power || !world_.Contains(hit.target)) return power.has_value();
  components_.Change(hit.target, [&](AbilityComponent& component) {
    component.Subtract(hit.attack->damage, *power, hit.attacker);
    for (const EffectId effect :
         component.ApplyAll(hit.attack->target_effects, {.source = hit.attacker, .revision = by}))
      components_.FireCue(hit.target, effect, hit.attacker);
  });
  return true;
}

}  // namespace throng
