// What the modifiers of effects make of a value.
#pragma once

#include <array>

#include "common/abilities/definitions.h"

namespace throng {

// An attribute's current value takes all additions first, then all multiplications, and the newest override
// beats both.
inline constexpr std::array kOperationOrder{Operation::kAdd, Operation::kMultiply, Operation::kOverride};

constexpr Amount Operate(Amount value, const Modifier& modifier, int stacks, Amount scale) {
  if (modifier.operation == Operation::kAdd) return value + Times(modifier.amount, scale) * stacks;
  if (modifier.operation == Operation::kOverride) return modifier.amount;
  for (; stacks > 0; --stacks) value = Times(value, modifier.amount);
  return value;
}

}  // namespace throng
