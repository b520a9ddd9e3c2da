// Carries what happens to an actor's ability component over to its body's movement effects. The server does
// so for every change, and the owner for those that it predicts.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "common/abilities/ability_component.h"
#include "common/movement/body.h"

namespace throng {

// It says nothing of the effects that it leaves alone, so the owner can apply it again on top of a
// correction.
struct MovementChange {
  enum class Verb : uint8_t { kClear, kRemove, kRestack, kAdd, kStack, kEndRun, kReleaseRun };

  struct Entry {
    Verb verb{};
    MovementEffect effect;  // whose last step counts from now
  };

  std::array<std::optional<LinkedAttribute>, kLinkableTunings.size()> attributes;
  std::vector<Entry> entries;

  // A release waits for room, if the body would grow without the execution's effects.
  static MovementChange EndRun(PlayKey run) { return {.entries = {{Verb::kEndRun, {.run = run}}}}; }
  static MovementChange ReleaseRun(PlayKey run) { return {.entries = {{Verb::kReleaseRun, {.run = run}}}}; }

  bool IsEmpty() const;
};

// The part of an ability component that its actor's movement follows.
struct MovementSources {
  explicit MovementSources(const AbilityComponent& component, std::vector<ActiveEffect> applied = {});

  ExactTime now;
  LinkedAttributes attributes;
  std::vector<ActiveEffect> effects;
  std::vector<ActiveEffect> applications;  // that led to this state
};

// How a body knows an execution.
struct RunLink {
  PlayKey key{};
  bool ends_with_montage = false;
};

// It leaves out what has merely run out, and the ends of executions.
MovementChange Difference(const GameDefinition& game, MovementSources before, MovementSources after,
                          const std::function<RunLink(RunId)>& link_of);

// Gives a new body its type's starting values, if the type has links.
void StartMovementEffects(const GameDefinition& game, const ActorType& type, Body& body);
// Before the body's next step.
void Apply(const GameDefinition& game, const ActorType& type, const MovementChange& change, Body& body);
bool HasEffectsOf(const Body& body, PlayKey run);

}  // namespace throng
