#include "server/gameplay/combat/melee.h"

#include <algorithm>
#include <cstdlib>

#include "common/movement/geometry.h"

namespace throng {
namespace {

// Visits the slot and the position of at least the actors within the radius.
void ForEachSlotNear(const Frame& frame, Vec3 centre, int64_t radius, const auto& visit) {
  const auto is_near = [&](int64_t x, int64_t y) {
    return std::max(std::abs(x - centre.x), std::abs(y - centre.y)) <= radius;
  };
  for (const Grid& grid : frame.index.grids) {
    grid.ForEachRunNear(centre, radius, [&](size_t first, size_t end) {
      for (size_t place = first; place < end; ++place) {
        const Vec3 position = grid.PositionAt(place);
        if (is_near(position.x, position.y)) visit(grid.Slots()[place], position);
      }
    });
  }
  for (const Slot slot : frame.index.floors.foreground) {
    const Vec3 position = frame.poses[slot].position;
    if (is_near(position.x, position.y)) visit(slot, position);
  }
}

}  // namespace

Melee::Melee(World& world, const Bodies& bodies, AbilityComponents& components, const Hooks& hooks,
             int max_rewind_frames)
    : world_(world),
      bodies_(bodies),
      components_(components),
      hooks_(hooks),
      frames_kept_(world.Game().attacks.empty() ? 0 : std::max(max_rewind_frames, 1)) {
  for (const ActorType& type : world.Game().types) {
    if (!type.movement) continue;
    widest_ = std::max(widest_, type.movement->radius);
    tallest_ = std::max(tallest_, type.movement->height);
    if (const std::optional<AttributeId> height = type.movement_links.attributes.back())
      tallest_ = static_cast<int32_t>(
          std::clamp<Amount>(world.Game().Attribute(*height).max, tallest_, kMaxPawnLength + 1));
  }
}

void Melee::Remember(std::shared_ptr<const Frame> frame) {
  past_.push_back(std::move(frame));
  if (past_.size() > frames_kept_) past_.pop_front();
}

// Each hit window is a swing.
void Melee::Sweep(std::span<const MontageStep> montage_steps) {
  const GameDefinition& game = world_.Game();
  const auto opens_swing = [&](const Firing& firing) {
    return game.Montage(firing.montage).actions[firing.action].kind == ActionKind::kHit;
  };
  for (const MontageStep& montage_step : montage_steps) {
    if (!montage_step.strikes || !montage_step.playback.attack || past_.empty()) continue;
    const AttackDefinition& attack = game.Attack(*montage_step.playback.attack);
    std::shared_ptr<Swing>& swing = swings_[montage_step.actor.slot];
    if (!swing || swing->key != montage_step.playback.key ||
        std::ranges::any_of(montage_step.fired, opens_swing))
      swing = std::make_shared<Swing>(Swing{montage_step.playback.key, attack.max_targets});
    if (swing->hits_left > 0 && waiting_.size() < kMaxWaitingSweeps) Sweep(montage_step, attack, swing);
  }
}

void Melee::Sweep(const MontageStep& montage_step, const AttackDefinition& attack,
                  const std::shared_ptr<Swing>& swing) {
  const Pose& pose = world_.PoseOf(montage_step.actor);
  const PlacedShape shape(attack.shape, pose);
  const size_t behind = PlaceOfFrame(montage_step.view_lag);
  const size_t ahead = PlaceOfFrame(montage_step.view_lag - montage_step.view_lead);
  const int64_t radius = int64_t{attack.shape.reach} + attack.shape.width + widest_ + kTolerance;

  std::vector<std::pair<int64_t, ActorId>> touched;
  const auto search = [&](size_t place) {
    ForEachSlotNear(*past_[place], pose.position, radius, [&](Slot slot, Vec3 seen) {
      // The shape comes first: most actors fail on it, and all else that is known of them misses the cache.
      if (!shape.Touches(seen, widest_ + kTolerance, tallest_)) return;
      const ActorId actor = past_[place]->IdAt(slot);
      if (actor == montage_step.actor || std::ranges::binary_search(swing->touched, actor) ||
          !world_.Contains(actor) || !past_[behind]->Contains(actor) ||
          place != (IsSeenAhead(*past_[behind], slot) ? ahead : behind))
        return;
      const int32_t width = world_.TypeOf(actor).movement.value_or(MovementTuning{}).radius;
      const auto touches = [&](Vec3 at) {
        return shape.Touches(at, width + kTolerance, bodies_.HeightOf(actor));
      };
      if (touches(seen) && CanBeHit(actor, attack) && touches(PositionSeen(actor, place)))
        touched.emplace_back(DistanceBetween(seen, pose.position), actor);
    });
  };
  search(behind);
  if (ahead != behind) search(ahead);

  std::ranges::sort(touched);
  touched.resize(std::min(touched.size(), kMaxWaitingTargets - waiting_targets_));
  if (touched.empty()) return;
  std::vector<ActorId> targets(touched.size());
  std::ranges::transform(touched, targets.rbegin(), &std::pair<int64_t, ActorId>::second);
  swing->touched.insert(swing->touched.end(), targets.begin(), targets.end());
  std::ranges::sort(swing->touched);
  waiting_targets_ += targets.size();
  waiting_.push_back({swing,
                      {montage_step.actor, {}, &attack, PowerOf(attack, montage_step.playback.held)},
                      std::move(targets)});
}

// A lag beyond the limit counts as the limit.
size_t Melee::PlaceOfFrame(int64_t lag) const {
  return past_.size() - static_cast<size_t>(std::clamp<int64_t>(lag, 1, std::ssize(past_)));
}

// Viewers draw such an actor where its root motion has taken it by the server's present.
bool Melee::IsSeenAhead(const Frame& frame, Slot slot) const {
  const GameDefinition& game = world_.Game();
  const Layout& layout = game.Type(frame.columns.occupants[slot].type).layout;
  const MontageWords words = MontageWords::Unpack({frame.columns.words[layout.MontageWord(0)][slot]});
  return words.IsLive() && game.Montage(words.montage).IsDrawnAhead();
}

// Where it was then or, if it has teleported since, where it is now.
Vec3 Melee::PositionSeen(ActorId actor, size_t place) const {
  const Word teleports = world_.WordAt(actor, Layout::kTeleportWord);
  const bool teleported =
      std::any_of(past_.begin() + static_cast<ptrdiff_t>(place), past_.end(), [&](const auto& frame) {
        return frame->columns.words[Layout::kTeleportWord][actor.slot] != teleports;
      });
  return (teleported ? world_.PoseOf(actor) : past_[place]->poses[actor.slot]).position;
}

// A defence is not rewound: a dodge that the server has begun holds against any attacker.
bool Melee::CanBeHit(ActorId actor, const AttackDefinition& attack) const {
  const AbilityKit& kit = world_.TypeOf(actor).kit;
  const auto has = [&](const AttributeAmount& damage) { return kit.PlaceOf(damage.attribute).has_value(); };
  return std::ranges::any_of(attack.damage, has) &&
         !IsOpen(world_.Game(), bodies_.PlaybackOf(actor), ActionKind::kInvulnerable,
                 bodies_.OverdueOf(actor));
}

void Melee::Land() {
  for (const ScriptBudget budget(hooks_.scheduler, Work::kHits); !waiting_.empty() && budget.IsLeft();) {
    auto& [swing, hit, targets] = waiting_.front();
    if (swing->hits_left == 0 || targets.empty()) {
      waiting_targets_ -= targets.size();
      waiting_.pop_front();
      continue;
    }
    hit.target = targets.back();
    targets.pop_back();
    --waiting_targets_;
    if (Land(hit)) --swing->hits_left;
  }
}

// Returns false if the target has gone, or refuses the hit.
bool Melee::Land(const Hit& hit) {
  if (!world_.Contains(hit.target)) return false;
  const std::optional<Amount> power = hooks_.judge_hit(hit);
  if (!power || !world_.Contains(hit.target)) return power.has_value();
  components_.Change(hit.target, [&](AbilityComponent& component) {
    component.Subtract(hit.attack->damage, *power, hit.attacker);
    for (const EffectId effect : component.ApplyAll(hit.attack->target_effects, {hit.attacker}))
      components_.FireCue(hit.target, effect, hit.attacker);
  });
  return true;
}

}  // namespace throng
