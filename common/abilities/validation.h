// The rules that decide whether an actor may use an ability, and what that costs. Both sides run them.
#pragma once

#include <functional>
#include <string_view>

#include "common/abilities/component.h"
#include "common/abilities/target.h"

namespace throng {

// The numbers are part of the wire protocol.
enum class Verdict : uint8_t {
  kAccepted,
  kNotGranted,
  kCannotExecute,
  kCooldown,
  kGlobalCooldown,
  kMissingTag,
  kBlocked,
  kCost,
  kBadTarget,
  kOutOfRange,
  kBadParameters,
  kBadSyncTime,
  kBusy,
};

std::string_view NameOf(Verdict verdict);

// An actor, as far as one side knows it.
struct Subject {
  TypeId type{};
  Vec3 position;
  std::optional<TagSet> tags;
};

// The caster, and a way to look up other actors.
struct Surroundings {
  ActorId caster;
  Pose pose;
  std::function<std::optional<Subject>(ActorId)> find;
};

// All but the target. `tick` is the one that the request names.
Verdict CheckCaster(const AbilityComponent& component, AbilityId id, TickNumber tick, const Pose& pose);
Verdict CheckTarget(const AbilityDefinition& ability, const TargetHandle& target, const Surroundings& around);

// The target that the ability's kind of targeting makes of whatever was given: an actor's position as a
// point, say, or the caster's facing as a direction.
TargetHandle ResolveTarget(const AbilityDefinition& ability, const TargetHandle& given,
                           const Surroundings& around);

// Starts the cooldowns, takes the cost and applies the caster's effects, or just the `parts` of that. Returns
// the effects that applied.
std::vector<EffectId> Commit(AbilityComponent& component, AbilityId id, TickNumber tick,
                             const EffectCause& cause, const PredictedParts& parts = {});

}  // namespace throng
