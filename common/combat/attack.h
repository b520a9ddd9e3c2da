// An attack as a game declares it, and the shape that it hits.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/abilities/definitions.h"
#include "common/montages/definitions.h"

namespace throng {

inline constexpr size_t kMaxAttacks = 1024;
inline constexpr int kMaxTargetsOfSwing = 64;
inline constexpr int32_t kMaxHitLength = 100 * kUnitsPerMetre;
inline constexpr int32_t kMaxRayLength = 10'000 * kUnitsPerMetre;

// The button that asks for it. The numbers are part of the wire protocol.
enum class AttackKind : uint8_t { kLight, kHeavy, kCharge };
inline constexpr std::array<std::string_view, 3> kAttackKindNames{"Light", "Heavy", "Charge"};

// Ahead of the attacker and up from its feet: a sector or, if it has a width, a rectangle.
struct HitShape {
  int32_t reach = 0;
  Angle half_arc = 0;
  int32_t width = 0;
  int32_t height = 0;
  int32_t ray = 0;  // if it has this length instead, it is a line from the eyes along the yaw and the pitch

  bool operator==(const HitShape&) const = default;
};

struct AttackDefinition {
  std::string name;
  AttackKind kind{};
  MontagePlay play;
  HitShape shape;
  uint8_t max_targets = 1;
  std::vector<AttributeAmount> costs;
  std::vector<AttributeAmount> damage;  // an actor with none of these attributes is not hit
  std::vector<EffectId> target_effects;
  // Held for this long, its damage is multiplied by this much.
  int32_t charge_steps = 0;
  Amount full_power = kAmountOfOne;
  std::array<std::optional<AttackId>, kAttackKindNames.size()> follow_ups{};  // by the kind pressed next

  bool operator==(const AttackDefinition&) const = default;
};

// A hit shape where its attacker stands.
class PlacedShape {
 public:
  PlacedShape(const HitShape& shape, const Pose& attacker);

  // Whether it overlaps an upright cylinder that stands on `target`.
  bool Touches(Vec3 target, int32_t radius, int32_t height) const;

 private:
  HitShape shape_;
  Vec3 from_;
  Vec3 facing_;
  Vec3 edge_;  // the left one of a sector, from its middle
};

// What its damage is multiplied by, once it has been held for this many thousandths of a step.
Amount PowerOf(const AttackDefinition& attack, int32_t held);

}  // namespace throng
