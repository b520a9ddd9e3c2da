// The rules that decide whether an actor may use an ability. The owner and the server both run them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/ids.h"
#include "common/pose.h"
#include "common/time.h"

namespace throng {

struct AbilityDefinition {
  std::string name;
  int32_t cooldown_ticks = 0;
  bool requires_ground = false;

  bool operator==(const AbilityDefinition&) const = default;
};

// The numbers are part of the wire protocol.
enum class Verdict : uint8_t {
  kAccepted = 0,
  kNotGranted = 1,
  kCannotExecute = 2,
  kCooldown = 3,
  kGlobalCooldown = 4,
};

constexpr std::string_view NameOf(Verdict verdict) {
  switch (verdict) {
    case Verdict::kAccepted: return "accepted";
    case Verdict::kNotGranted: return "not_granted";
    case Verdict::kCannotExecute: return "cannot_execute";
    case Verdict::kCooldown: return "cooldown";
    case Verdict::kGlobalCooldown: return "global_cooldown";
  }
  return "unknown";
}

// The conditions that an ability's definition puts on its caster.
bool CanExecute(const AbilityDefinition& ability, const Pose& caster);

// One actor's grants and cooldowns.
class AbilityComponent {
 public:
  explicit AbilityComponent(int32_t global_cooldown_ticks = 0)
      : global_cooldown_ticks_(global_cooldown_ticks) {}

  // Each returns whether it changed anything. A running cooldown outlives a lost grant.
  bool Grant(AbilityId ability);
  bool Revoke(AbilityId ability);
  bool IsGranted(AbilityId ability) const;

  // Checks the grant, `can_execute()`, the ability's cooldown and the global one, in that order.
  Verdict Check(AbilityId ability, TickNumber tick, const auto& can_execute) const {
    if (!IsGranted(ability)) return Verdict::kNotGranted;
    if (!can_execute()) return Verdict::kCannotExecute;
    if (tick < entries_[IndexOf(ability)].ready) return Verdict::kCooldown;
    if (tick < all_ready_) return Verdict::kGlobalCooldown;
    return Verdict::kAccepted;
  }

  void StartCooldowns(AbilityId ability, const AbilityDefinition& definition, TickNumber tick);

 private:
  struct Entry {
    bool granted = false;
    TickNumber ready;
  };

  Entry& EntryOf(AbilityId ability);

  int32_t global_cooldown_ticks_;
  TickNumber all_ready_;
  std::vector<Entry> entries_;  // by AbilityId
};

}  // namespace throng
