// Attributes, tags, effects, abilities and items, as a game declares them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/abilities/kit.h"
#include "common/base/ids.h"
#include "common/base/time.h"
#include "common/game/level.h"
#include "common/montages/play_options.h"
#include "common/movement/pose.h"
#include "common/values/value_type.h"

namespace throng {

inline constexpr size_t kMaxAbilities = 1024;
inline constexpr size_t kMaxAttributes = 256;
inline constexpr size_t kMaxEffects = 1024;
inline constexpr size_t kMaxModifiers = 16;
inline constexpr size_t kMaxItems = 1024;
inline constexpr size_t kMaxTargets = 16;
inline constexpr size_t kMaxParameterBytes = 2048;
inline constexpr int kMaxStacks = 100;
inline constexpr ExactTime kMaxDuration = std::chrono::hours(24);  // of a cooldown or an effect
inline constexpr ExactTime kMinPeriod = std::chrono::milliseconds(1);
inline constexpr Duration kMaxSyncDelay = std::chrono::seconds(60);

// A drain is paid in advance, for this many steps at a time.
inline constexpr int kStepsPerDrain = 6;

struct AttributeDefinition {
  std::string name;
  Amount min = 0;
  Amount max = 0;
  std::optional<AttributeId> capped_by;  // whose current value is a further maximum
  std::optional<Level> level;            // without one, only the owner gets it
  Amount resolution = 1;                 // of what the others get

  // A double holds any amount exactly.
  Quantiser GetQuantiser() const {
    return {static_cast<double>(min), static_cast<double>(max), static_cast<double>(resolution)};
  }
  Word Quantise(Amount amount) const { return GetQuantiser().Quantise(static_cast<double>(amount)); }
  Amount Dequantise(Word word) const { return static_cast<Amount>(GetQuantiser().Dequantise(word)); }
  bool operator==(const AttributeDefinition&) const = default;
};

// The numbers of the enumerations below are part of the wire protocol.
enum class Operation : uint8_t { kAdd, kMultiply, kOverride };

struct Modifier {
  AttributeId attribute{};
  Operation operation{};
  Amount amount = 0;

  bool operator==(const Modifier&) const = default;
};

// What applying an effect again does: add a stack and start the time anew, add a stack only, or run apart.
enum class Stacking : uint8_t { kRefresh, kKeepTime, kIndependent };

struct EffectDefinition {
  static constexpr ExactTime kInstant{0};
  static constexpr ExactTime kInfinite{-1};

  std::string name;
  ExactTime duration = kInstant;
  ExactTime period{};

  // They change the base if the effect is instant or periodic, and otherwise the current value while it
  // lasts.
  std::vector<Modifier> modifiers;
  Stacking stacking{};
  uint8_t max_stacks = 1;
  bool stacks_by_source = false;
  Tags tags;  // that describe the effect itself
  Tags granted_tags;
  Tags immune_to;  // while it lasts, effects with these tags do not apply
  Tags removes;    // effects with these tags
  std::string cue;

  bool IsInstant() const { return duration == kInstant; }
  bool IsPeriodic() const { return period > ExactTime::zero(); }
  bool operator==(const EffectDefinition&) const = default;
};

enum class Targeting : uint8_t { kNone, kSelf, kActor, kPoint, kDirection };

// What the owner does without waiting for the verdict.
struct PredictedParts {
  bool cooldown = true;
  bool cost = true;
  bool effects = true;
  bool execution = true;

  bool operator==(const PredictedParts&) const = default;
};

struct TargetFilter {
  std::vector<TypeId> types;  // or any
  Tags required_tags;
  Tags blocking_tags;
  bool allows_self = false;

  bool operator==(const TargetFilter&) const = default;
};

struct AbilityDefinition {
  std::string name;
  ExactTime cooldown{};
  bool requires_ground = false;
  Tags required_tags;
  Tags blocking_tags;
  Tags interrupted_by;
  std::vector<AttributeAmount> costs;

  Targeting targeting{};
  uint8_t max_targets = 1;
  int32_t range = 0;  // in units; 0 is any
  TargetFilter filter;
  ValueType parameters{.kind = ValueKind::kStruct};  // which may have no fields

  std::vector<EffectId> effects;         // on the caster, at the confirm
  std::vector<EffectId> while_active;    // the same, until the execution ends
  std::vector<EffectId> target_effects;  // on the targets, at the sync time
  Duration sync_delay{};
  Level reach = Level::kForeground;
  PredictedParts predicted;

  // What it plays: a montage, or this attack and its follow-ups.
  std::optional<MontagePlay> montage;
  std::optional<AttackId> attack;
  bool cancellable = true;  // by its owner

  bool held = false;                   // it lasts until its release
  std::vector<AttributeAmount> drain;  // a second, while it is held

  bool needs_line_of_sight = false;  // to each target actor or point
  std::optional<TypeId> projectile;  // that it launches at its sync time

  bool operator==(const AbilityDefinition&) const = default;
};

struct ItemDefinition {
  std::string name;
  std::vector<AbilityId> abilities;  // granted while it is equipped; the first is activated, and used

  bool operator==(const ItemDefinition&) const = default;
};

}  // namespace throng
