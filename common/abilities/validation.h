// The rules that decide whether an actor may use an ability, and what that costs. Both sides run them.
#pragma once

#include <functional>

#include "common/abilities/ability_component.h"
#include "common/abilities/outcomes.h"
#include "common/abilities/target.h"
#include "common/collision/casts.h"
#include "common/movement/body.h"

namespace throng {

// An actor, as far as one side knows it.
struct Subject {
  TypeId type{};
  Vec3 position;
  std::optional<TagSet> tags;
  int32_t height = 0;
};

// The caster, and a way to look up other actors.
struct ActorLookup {
  ActorId caster;
  Pose pose;
  std::function<std::optional<Subject>(ActorId)> find;
  Terrain terrain;
  int32_t height = 0;  // the caster's

  Cylinder CasterBody() const { return {pose.position, 0, height}; }
};

// What the caster's body has to say about one use of an ability.
struct BodyStatus {
  bool grounded = true;
  TagSet window_tags;              // none for a follow-up, which the attack before it does not block
  std::optional<AttackId> attack;  // that the press asks for
  // Or kBuffered if the press has to wait for its combo window, or kBlocked if the attack has none for it.
  Verdict timing = Verdict::kAccepted;
  Revision revision{};  // that the use goes by
};

// The ability must exist.
BodyStatus BodyStatusFor(const GameDefinition& game, AbilityId id, const Body& body);
// The part of CheckCaster that needs no component.
bool Permits(const BodyStatus& status, const AbilityDefinition& ability);

// All but the target. `tick` is the one that the request names.
Verdict CheckCaster(const AbilityComponent& component, AbilityId id, TickNumber tick,
                    const BodyStatus& status);
Verdict CheckTarget(const AbilityDefinition& ability, const TargetHandle& target, const ActorLookup& around);

// The target that the ability's kind of targeting makes of whatever was given: an actor's position as a
// point, say, or the caster's facing as a direction.
TargetHandle ResolveTarget(const AbilityDefinition& ability, const TargetHandle& given,
                           const ActorLookup& around);

// Starts the cooldowns, takes the cost and applies the caster's effects, or just the `parts` of that, by the
// cause's revision. Returns the effects that applied.
std::vector<EffectId> Commit(AbilityComponent& component, AbilityId id, TickNumber tick,
                             const EffectCause& cause, std::optional<AttackId> attack,
                             const PredictedParts& parts = {}, uint32_t request = 0);

// The next instalment of an ability that is being held. Returns false, and takes nothing, if it cannot be
// paid.
bool PayDrain(AbilityComponent& component, AbilityId id, ActorId caster);

// What the ability itself plays, if anything.
std::optional<MontagePlay> MontageOf(const GameDefinition& game, AbilityId id, const BodyStatus& status);
// Root motion goes toward a target direction, and otherwise the way that the caster faces.
std::optional<Angle> HeadingOf(const TargetHandle& target);

}  // namespace throng
