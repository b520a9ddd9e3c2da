#include "common/movement/movement_change.h"

#include <algorithm>
#include <cstdlib>

namespace throng {
namespace {

using Verb = MovementChange::Verb;
using Until = MovementEffect::Until;

constexpr ExactTime kStepLength = kTickLength / kFramesPerTick;

MovementEffect EntryOf(const ActiveEffect& active, ExactTime now) {
  MovementEffect entry{.effect = active.effect,
                       .stacks = active.stacks,
                       .scale = active.cause.scale,
                       .revision = active.cause.revision.value_or(Revision{})};
  if (active.ends == kNeverTime) return entry;
  entry.last_step = static_cast<uint32_t>((active.ends - now + kStepLength - ExactTime{1}) / kStepLength);
  return entry;
}

// The two clocks differ by a few steps, so of an effect's entries it is the one that ends nearest to then.
std::vector<MovementEffect>::iterator FindNearest(std::vector<MovementEffect>& list,
                                                  const MovementEffect& wanted) {
  const auto distance = [&](const MovementEffect& entry) {
    const bool is_same = entry.effect == wanted.effect && !entry.IsOfRun();
    return is_same ? std::abs(int64_t{
                         static_cast<int32_t>(entry.last_step.value_or(0) - wanted.last_step.value_or(0))})
                   : INT64_MAX;
  };
  const auto nearest = std::ranges::min_element(list, {}, distance);
  return nearest != list.end() && distance(*nearest) != INT64_MAX ? nearest : list.end();
}

// As AbilityComponent::Stack, but what the effect stacks on is what the body has left of it on this step.
void Stack(const EffectDefinition& effect, MovementEffect given, std::vector<MovementEffect>& list) {
  const auto is_same = [&](const MovementEffect& entry) {
    return entry.effect == given.effect && !entry.IsOfRun();
  };
  const auto oldest = std::ranges::find_if(list, is_same);
  if (oldest != list.end() && effect.stacking != Stacking::kIndependent) {
    given.stacks = static_cast<uint8_t>(std::min<int>(oldest->stacks + 1, effect.max_stacks));
    given.scale = DivideRounded(oldest->scale * (given.stacks - 1) + given.scale, given.stacks);
    if (effect.stacking != Stacking::kRefresh) given.last_step = oldest->last_step;
    list.erase(oldest);
  } else if (std::ranges::count_if(list, is_same) >= effect.max_stacks) {
    list.erase(oldest);
  }
  if (list.size() < kMaxMovementEffects) list.push_back(given);
}

// Returns the applications that a body can stack for itself, and takes their effects out of both states. Near
// the end of an effect, the owner's component and the server's may disagree on whether it still has one.
std::vector<MovementChange::Entry> TakeStacks(const GameDefinition& game, MovementSources& before,
                                              MovementSources& after) {
  std::vector<MovementChange::Entry> stacks;
  for (const ActiveEffect& applied : after.applications) {
    const EffectDefinition& effect = game.Effect(applied.effect);
    if (!effect.stacks_by_source && !HasAny(game.Expand(effect.tags), effect.removes) &&
        std::ranges::count(after.effects, applied.effect, &ActiveEffect::effect) > 0)
      stacks.push_back({Verb::kStack, EntryOf(applied, after.now)});
  }
  for (const MovementChange::Entry& stack : stacks) {
    for (MovementSources* state : {&before, &after})
      std::erase_if(state->effects, [&](const ActiveEffect& active) {
        return active.effect == stack.effect.effect && active.cause.run == RunId{};
      });
  }
  return stacks;
}

void ApplyEntry(const GameDefinition& game, Verb verb, MovementEffect given,
                std::vector<MovementEffect>& list) {
  const auto is_of_run = [&](const MovementEffect& entry) {
    return entry.IsOfRun() && entry.run == given.run;
  };
  if (verb == Verb::kClear) {
    std::erase_if(list, [&](const MovementEffect& entry) { return entry.effect == given.effect; });
  } else if (verb == Verb::kEndRun) {
    std::erase_if(list, is_of_run);
  } else if (verb == Verb::kReleaseRun) {
    for (MovementEffect& entry : list) entry.until = is_of_run(entry) ? Until::kRoomToGrow : entry.until;
  } else if (verb == Verb::kStack) {
    Stack(game.Effect(given.effect, given.revision), given, list);
  } else if (verb == Verb::kAdd) {
    if (list.size() < kMaxMovementEffects) list.push_back(given);
  } else if (const auto nearest = FindNearest(list, given); nearest != list.end()) {
    given.last_step = nearest->last_step;
    list.erase(nearest);
    if (verb == Verb::kRestack) list.push_back(given);
  }
}

}  // namespace

bool MovementChange::IsEmpty() const {
  return entries.empty() &&
         std::ranges::none_of(attributes, [](const auto& linked) { return linked.has_value(); });
}

MovementSources::MovementSources(const AbilityComponent& component, std::vector<ActiveEffect> applied)
    : now(TimeOf(component.State().tick)), applications(std::move(applied)) {
  const MovementLinks& links = component.Type().movement_links;
  for (size_t i = 0; i < attributes.size(); ++i) {
    if (const std::optional<AttributeId> attribute = links.attributes[i])
      attributes[i] = {component.Base(*attribute).value_or(0), component.Ceiling(*attribute)};
  }
  for (const ActiveEffect& active : component.State().effects) {
    if (AffectsMovement(component.Game(), component.Type(), active.effect)) effects.push_back(active);
  }
}

MovementChange Difference(const GameDefinition& game, MovementSources before, MovementSources after,
                          const std::function<RunLink(RunId)>& link_of) {
  MovementChange change;
  for (size_t i = 0; i < after.attributes.size(); ++i) {
    if (after.attributes[i] != before.attributes[i]) change.attributes[i] = after.attributes[i];
  }
  std::erase_if(before.effects, [&](const ActiveEffect& active) { return active.ends <= after.now; });

  std::vector<MovementChange::Entry> later = TakeStacks(game, before, after);

  // Clearing an effect that is new takes away what the body had left of its last application.
  std::vector<ActiveEffect> left = before.effects;
  for (const ActiveEffect& active : after.effects) {
    MovementEffect entry = EntryOf(active, after.now);
    const auto same = std::ranges::find_if(left, [&](const ActiveEffect& earlier) {
      return earlier.effect == active.effect && earlier.ends == active.ends &&
             earlier.cause.run == active.cause.run;
    });
    if (same != left.end()) {
      if (active.cause.run == RunId{} &&
          (same->stacks != active.stacks || same->cause.scale != active.cause.scale ||
           same->cause.revision != active.cause.revision))
        later.push_back({Verb::kRestack, entry});
      left.erase(same);
      continue;
    }
    if (std::ranges::count(before.effects, active.effect, &ActiveEffect::effect) == 0)
      change.entries.push_back({Verb::kClear, entry});
    if (active.cause.run != RunId{}) {
      const RunLink link = link_of(active.cause.run);
      entry.run = link.key;
      entry.until = link.ends_with_montage ? Until::kPlayEnds : Until::kRunEnds;
    }
    later.push_back({Verb::kAdd, entry});
  }
  for (const ActiveEffect& gone : left) {
    const bool was_last = std::ranges::count(after.effects, gone.effect, &ActiveEffect::effect) == 0;
    if (was_last || gone.cause.run == RunId{})
      change.entries.push_back({was_last ? Verb::kClear : Verb::kRemove, EntryOf(gone, after.now)});
  }
  change.entries.insert(change.entries.end(), later.begin(), later.end());
  return change;
}

void StartMovementEffects(const GameDefinition& game, const ActorType& type, Body& body) {
  if (type.movement_links.IsEmpty()) return;
  body.effects = Evaluate(game, game.Tuned(type, body.revision),
                          {MovementSources(AbilityComponent(game, type, TickNumber{})).attributes});
  body.height = body.effects->tuning.height;
}

void Apply(const GameDefinition& game, const ActorType& type, const MovementChange& change, Body& body) {
  if (!body.effects) return;
  MovementEffects next = *body.effects;
  for (size_t i = 0; i < next.attributes.size(); ++i)
    next.attributes[i] = change.attributes[i].value_or(next.attributes[i]);
  for (auto [verb, entry] : change.entries) {
    if (entry.last_step) *entry.last_step += body.steps;
    ApplyEntry(game, verb, entry, next.list);
  }
  body.effects = Evaluate(game, game.Tuned(type, body.revision), std::move(next));
  EndReleasedEffects(game, type, body);
}

bool HasEffectsOf(const Body& body, PlayKey run) {
  return body.effects && std::ranges::any_of(body.effects->list, [&](const MovementEffect& entry) {
           return entry.IsOfRun() && entry.run == run;
         });
}

}  // namespace throng
