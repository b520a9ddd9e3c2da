// The numbers of attributes, in fixed point so that every machine gets the same bits.
#pragma once

#include <algorithm>
#include <cstdint>

#include "common/base/ids.h"
#include "common/movement/pose.h"

namespace throng {

// An attribute's value or a modifier's.
using Amount = int64_t;
inline constexpr Amount kAmountOfOne = 10'000;
inline constexpr Amount kMaxAmount = 10'000'000 * kAmountOfOne;
inline constexpr Amount kMaxFactor = 1000 * kAmountOfOne;

constexpr Amount ToAmount(double number) { return RoundToInteger(number * kAmountOfOne); }
constexpr double FromAmount(Amount amount) { return static_cast<double>(amount) / kAmountOfOne; }

// The factor is within kMaxFactor of zero.
constexpr Amount Times(Amount amount, Amount factor) {
  return std::clamp(DivideRounded(std::clamp(amount, -kMaxAmount, kMaxAmount) * factor, kAmountOfOne),
                    -kMaxAmount, kMaxAmount);
}

struct AttributeAmount {
  AttributeId attribute{};
  Amount amount = 0;

  bool operator==(const AttributeAmount&) const = default;
};

}  // namespace throng
