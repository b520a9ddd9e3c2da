// The abilities, attributes, tags, effects and items that an actor of some type starts with.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "common/abilities/amount.h"
#include "common/abilities/tags.h"
#include "common/base/time.h"

namespace throng {

inline constexpr size_t kMaxAttributesOfType = 32;
inline constexpr size_t kMaxInventorySlots = 64;

struct AbilityKit {
  std::vector<AbilityId> abilities;
  ExactTime global_cooldown{};
  std::vector<AttributeAmount> attributes;
  Tags tags;  // which it never loses
  std::vector<EffectId> effects;
  uint8_t slots = 0;
  std::vector<ItemId> items;

  // Of the attribute among the type's.
  std::optional<size_t> PlaceOf(AttributeId attribute) const {
    const auto found = std::ranges::find(attributes, attribute, &AttributeAmount::attribute);
    return found == attributes.end() ? std::nullopt : std::optional<size_t>(found - attributes.begin());
  }
  bool operator==(const AbilityKit&) const = default;
};

}  // namespace throng
