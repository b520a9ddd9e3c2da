#include "common/abilities/validation.h"

#include <array>
#include <cstdlib>

#include "common/movement/geometry.h"
#include "common/movement/movement.h"

namespace throng {
namespace {

constexpr int64_t kDirectionTolerance = kUnitsPerMetre / 100;

// A bonus from an effect cannot be spent, though damage can take it.
bool CanAfford(const AbilityComponent& component, const AttributeAmount& cost) {
  const std::optional<Amount> base = component.Base(cost.attribute);
  return base &&
         (cost.amount == 0 || std::min(*base, component.Current(cost.attribute).value_or(0)) - cost.amount >=
                                  component.Game().Attribute(cost.attribute).min);
}

std::vector<AttributeAmount> InstalmentOf(const AbilityDefinition& ability) {
  std::vector<AttributeAmount> instalment = ability.drain;
  for (AttributeAmount& cost : instalment)
    cost.amount = DivideRounded(cost.amount * kStepsPerDrain, kFramesPerSecond);
  return instalment;
}

// The ability's with its first instalment, and the attack's, with one entry for each attribute.
std::vector<AttributeAmount> CostsOf(const GameDefinition& game, AbilityId id, std::optional<AttackId> attack,
                                     Revision by) {
  std::vector<AttributeAmount> costs = game.Ability(id, by).costs;
  const auto add = [&](std::span<const AttributeAmount> more) {
    for (const AttributeAmount& cost : more) {
      const auto same = std::ranges::find(costs, cost.attribute, &AttributeAmount::attribute);
      if (same != costs.end()) {
        same->amount += cost.amount;
      } else {
        costs.push_back(cost);
      }
    }
  };
  add(InstalmentOf(game.Ability(id, by)));
  if (attack) add(game.Attack(*attack, by).costs);
  return costs;
}

Verdict CheckRange(const AbilityDefinition& ability, Vec3 point, const ActorLookup& around) {
  if (!IsInWorld(point)) return Verdict::kBadTarget;
  return ability.range == 0 || DistanceBetween(point, around.pose.position) <= ability.range
             ? Verdict::kAccepted
             : Verdict::kOutOfRange;
}

Verdict CheckActor(const AbilityDefinition& ability, ActorId actor, const ActorLookup& around) {
  const TargetFilter& filter = ability.filter;
  const std::optional<Subject> subject = around.find(actor);
  const bool passes = subject && (filter.allows_self || actor != around.caster) &&
                      (filter.types.empty() || std::ranges::count(filter.types, subject->type) > 0) &&
                      (!subject->tags || (HasAll(*subject->tags, filter.required_tags) &&
                                          !HasAny(*subject->tags, filter.blocking_tags)));
  if (!passes) return Verdict::kBadTarget;
  const Verdict verdict = CheckRange(ability, subject->position, around);
  const bool is_hidden =
      verdict == Verdict::kAccepted && ability.needs_line_of_sight &&
      !CanSee(around.terrain.Without(actor), around.CasterBody(), {subject->position, 0, subject->height});
  return is_hidden ? Verdict::kNoLineOfSight : verdict;
}

// The point is usually on a surface, so the line may end a little short of it.
Verdict CheckPoint(const AbilityDefinition& ability, Vec3 point, const ActorLookup& around) {
  constexpr double kShortfall = 0.1 * kUnitsPerMetre;
  const Verdict verdict = CheckRange(ability, point, around);
  if (verdict != Verdict::kAccepted || !ability.needs_line_of_sight) return verdict;
  const Sweep line = SweepBetween(around.CasterBody().Eyes(), point);
  const std::optional<CastHit> hit = CastThrough(around.terrain, line);
  return hit && (1 - hit->share) * Length(line.way) > kShortfall ? Verdict::kNoLineOfSight : verdict;
}

bool IsDirection(Vec3 direction) {
  return IsInWorld(direction) &&
         std::abs(DistanceBetween({}, direction) - kUnitsPerMetre) <= kDirectionTolerance;
}

bool HasShape(const AbilityDefinition& ability, const TargetHandle& target, ActorId caster) {
  const size_t count = target.actors.size() + target.locations.size() + target.directions.size();
  const auto is_all = [&](const auto& kind) {
    return count > 0 && count <= ability.max_targets && kind.size() == count;
  };
  switch (ability.targeting) {
    case Targeting::kSelf: return target == TargetHandle::OfActor(caster);
    case Targeting::kActor: return is_all(target.actors);
    case Targeting::kPoint: return is_all(target.locations);
    case Targeting::kDirection:
      return is_all(target.directions) && std::ranges::all_of(target.directions, IsDirection);
    default: return count == 0;
  }
}

// The locations that were given, or else where the actors are.
std::vector<Vec3> PointsOf(const TargetHandle& given, const ActorLookup& around) {
  std::vector<Vec3> points = given.locations;
  for (size_t i = 0; given.locations.empty() && i < given.actors.size(); ++i) {
    if (const std::optional<Subject> subject = around.find(given.actors[i]))
      points.push_back(subject->position);
  }
  return points;
}

// Just inside the range, which rounding might otherwise pass.
Vec3 PointAhead(const AbilityDefinition& ability, Vec3 from, Vec3 direction) {
  const int64_t reach = ability.range - ability.range / 1000 - (ability.range > 0 ? 2 : 0);
  const auto along = [&](int32_t start, int32_t axis) {
    return ClampToWorld(start + axis * reach / kUnitsPerMetre);
  };
  return {along(from.x, direction.x), along(from.y, direction.y), along(from.z, direction.z)};
}

}  // namespace

std::string_view NameOf(Verdict verdict) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"accepted", "not_granted", "cannot_execute", "cooldown", "global_cooldown", "missing_tag", "blocked",
       "cost", "bad_target", "out_of_range", "bad_parameters", "bad_sync_time", "busy", "buffered",
       "connection_lost", "no_line_of_sight"});
  return IndexOf(verdict) < kNames.size() ? kNames[IndexOf(verdict)] : "unknown";
}

BodyStatus BodyStatusFor(const GameDefinition& game, AbilityId id, const Body& body) {
  const Playback& playback = body.playback;
  BodyStatus status{body.motion.grounded, WindowsOf(game, playback).tags, game.Ability(id).attack,
                    Verdict::kAccepted, body.revision};
  if (!status.attack || !playback.attack || !playback.IsLive()) return status;

  const auto is_to_come = [&](const MontageAction& action) {
    return action.kind == ActionKind::kCombo && StepOf(game, playback) < action.end;
  };
  const std::optional<AttackId> follow_up =
      game.Attack(*playback.attack).follow_ups[IndexOf(game.Attack(*status.attack).kind)];
  if (follow_up && std::ranges::any_of(MontageOf(game, playback).actions, is_to_come)) {
    return {status.grounded,
            {},
            follow_up,
            IsOpen(game, playback, ActionKind::kCombo) ? Verdict::kAccepted : Verdict::kBuffered,
            body.revision};
  }
  if (playback.phase == MontagePhase::kPlaying) status.timing = Verdict::kBlocked;
  return status;
}

bool Permits(const BodyStatus& status, const AbilityDefinition& ability) {
  return status.timing == Verdict::kAccepted && (status.grounded || !ability.requires_ground) &&
         !HasAny(status.window_tags, ability.blocking_tags) &&
         !HasAny(status.window_tags, ability.interrupted_by);
}

Verdict CheckCaster(const AbilityComponent& component, AbilityId id, TickNumber tick,
                    const BodyStatus& status) {
  // Only an ability that exists can have been granted.
  if (!component.IsGranted(id)) return Verdict::kNotGranted;
  const AbilityDefinition& ability = component.Game().Ability(id);
  const TagSet tags = component.GetOwnTags() | status.window_tags;
  if (!HasAll(tags, ability.required_tags)) return Verdict::kMissingTag;
  if (HasAny(tags, ability.blocking_tags) || HasAny(tags, ability.interrupted_by)) return Verdict::kBlocked;
  if (status.timing != Verdict::kAccepted) return status.timing;
  if (ability.requires_ground && !status.grounded) return Verdict::kCannotExecute;
  if (tick < component.ReadyAt(id)) return Verdict::kCooldown;
  if (tick < component.AllReadyAt()) return Verdict::kGlobalCooldown;
  if (!std::ranges::all_of(CostsOf(component.Game(), id, status.attack, status.revision),
                           [&](const AttributeAmount& cost) { return CanAfford(component, cost); }))
    return Verdict::kCost;
  return Verdict::kAccepted;
}

Verdict CheckTarget(const AbilityDefinition& ability, const TargetHandle& target, const ActorLookup& around) {
  if (!HasShape(ability, target, around.caster)) return Verdict::kBadTarget;
  Verdict verdict = Verdict::kAccepted;
  for (size_t i = 0;
       ability.targeting == Targeting::kActor && i < target.actors.size() && verdict == Verdict::kAccepted;
       ++i) {
    const bool repeated = std::ranges::count(target.actors, target.actors[i]) > 1;
    verdict = repeated ? Verdict::kBadTarget : CheckActor(ability, target.actors[i], around);
  }
  for (size_t i = 0; i < target.locations.size() && verdict == Verdict::kAccepted; ++i)
    verdict = CheckPoint(ability, target.locations[i], around);
  return verdict;
}

TargetHandle ResolveTarget(const AbilityDefinition& ability, const TargetHandle& given,
                           const ActorLookup& around) {
  const Vec3 here = around.pose.position;
  const Vec3 facing = DirectionOfYaw(around.pose.yaw);
  std::vector<Vec3> points = PointsOf(given, around);
  switch (ability.targeting) {
    case Targeting::kSelf: return TargetHandle::OfActor(around.caster);
    case Targeting::kActor: return {.actors = given.actors};
    case Targeting::kPoint:
      if (!given.actors.empty() || !points.empty()) return {.locations = points};
      return TargetHandle::OfLocation(PointAhead(ability, here, given.GetDirection().value_or(facing)));
    case Targeting::kDirection:
      if (!given.directions.empty()) return {.directions = given.directions};
      if (points.empty()) return TargetHandle::OfDirection(DirectionOfLook(around.pose));
      for (Vec3& point : points)
        point = point == here || !IsInWorld(point) ? facing : DirectionBetween(here, point);
      return {.directions = points};
    default: return {};
  }
}

std::vector<EffectId> Commit(AbilityComponent& component, AbilityId id, TickNumber tick,
                             const EffectCause& cause, std::optional<AttackId> attack,
                             const PredictedParts& parts, uint32_t request) {
  const AbilityDefinition& ability = component.Game().Ability(id);
  const Revision by = cause.revision.value_or(component.Game().tunings.current);
  if (parts.cooldown) component.StartCooldowns(id, tick, by);
  if (parts.cost) component.Subtract(CostsOf(component.Game(), id, attack, by), kAmountOfOne, cause.source);
  if (ability.held) {
    component.EndHold(id);
    component.SetHold({id, cause.run, request, 1, by});
  }
  if (!parts.effects) return {};
  return component.ApplyAll(ability.effects, cause, ability.while_active);
}

bool PayDrain(AbilityComponent& component, AbilityId id, ActorId caster) {
  const Hold* hold = component.FindHold(id);
  if (hold == nullptr) return false;
  const std::vector<AttributeAmount> instalment = InstalmentOf(component.Game().Ability(id, hold->revision));
  if (!std::ranges::all_of(instalment,
                           [&](const AttributeAmount& cost) { return CanAfford(component, cost); }))
    return false;
  component.SetHold({id, hold->run, hold->request, hold->paid + 1, hold->revision});
  component.Subtract(instalment, kAmountOfOne, caster);
  return true;
}

std::optional<MontagePlay> MontageOf(const GameDefinition& game, AbilityId id, const BodyStatus& status) {
  return status.attack ? game.Attack(*status.attack, status.revision).play
                       : game.Ability(id, status.revision).montage;
}

std::optional<Angle> HeadingOf(const TargetHandle& target) {
  return YawOf(target.GetDirection().value_or(Vec3{}));
}

}  // namespace throng
