// What an actor's abilities consist of at one tick. The server sends it whole to the actor's owner.
#pragma once

#include <optional>
#include <vector>

#include "common/abilities/amount.h"
#include "common/base/ids.h"
#include "common/base/time.h"

namespace throng {

// One execution of an ability, numbered by the server. 0 is none.
enum class RunId : uint32_t {};

inline constexpr size_t kMaxActiveEffects = 64;
inline constexpr TickNumber kNeverTick{kMaxFrame.value};
inline constexpr ExactTime kNeverTime = TimeOf(kNeverTick);

// Where an effect comes from.
struct EffectCause {
  ActorId source;
  RunId run{};                       // that it ends with
  Amount scale = kAmountOfOne;       // of what it adds
  std::optional<Revision> revision;  // whose numbers it has; it gets the current one if it is applied without

  bool operator==(const EffectCause&) const = default;
};

struct ActiveEffect {
  EffectId effect{};
  uint8_t stacks = 1;
  EffectCause cause;
  ExactTime ends{};
  ExactTime next_period{};

  // One with no end would never finish by its old numbers.
  bool TakesTunings() const { return ends == kNeverTime && cause.run == RunId{}; }
  bool operator==(const ActiveEffect&) const = default;
};

struct Cooldown {
  AbilityId ability{};
  ExactTime ready{};

  bool operator==(const Cooldown&) const = default;
};

// An execution of a Held ability, until its release.
struct Hold {
  AbilityId ability{};
  RunId run{};
  uint32_t request = 0;  // of the owner's, if one began it
  uint32_t paid = 0;     // instalments of its drain
  Revision revision{};

  bool operator==(const Hold&) const = default;
};

struct AbilityState {
  TickNumber tick;            // up to which the effects have run
  std::vector<Amount> bases;  // in the order of the type's attributes
  std::vector<ActiveEffect> effects;
  std::vector<AbilityId> granted;  // in order, apart from those of the equipped item
  std::vector<Cooldown> cooldowns;
  ExactTime all_ready{};
  std::vector<std::optional<ItemId>> items;  // by slot
  uint8_t equipped = 0;                      // a slot counted from 1, or 0
  std::vector<Hold> holds;                   // at most one for each ability

  bool operator==(const AbilityState&) const = default;
};

}  // namespace throng
