// A near-level pose as its difference from a prediction, with one prefix code for the whole actor.
#pragma once

#include <array>
#include <cstdint>

#include "common/game/pose_precision.h"
#include "protocol/coding/prefix_code.h"
#include "protocol/snapshots/actor_state.h"

namespace throng {

// How many frames back a snapshot may refer. Both sides keep this much.
inline constexpr int kHistoryFrames = 64;

// The two acknowledged snapshots that a new one is coded against. The older gives each actor a velocity.
struct Baseline {
  uint8_t lead = 0;  // frames from the baseline to the new snapshot; 0 if there is none
  uint8_t span = 0;  // frames from the older snapshot to the baseline; 0 if there is none

  bool operator==(const Baseline&) const = default;
};

// What an actor was doing at the baseline says much about how wrong its prediction will be. See prediction.h.
inline constexpr size_t kMotionContexts = 10;

struct Residual {
  std::array<int32_t, 4> axes{};  // two on the ground, z, yaw
  int32_t pitch = 0;
  bool words_changed = false;

  bool operator==(const Residual&) const = default;
};

// An axis's class is the width of its magnitude, up to the open class, which has all from 2^kOpenOrder.
inline constexpr int kClassBits = 3;
inline constexpr int kOpenOrder = 6;

// The magnitude class of all four axes together. They are far from independent, so one joint symbol is
// much shorter than a symbol each.
PrefixCode::Symbol SymbolOf(const Residual& residual);

// What the symbol costs under a code, without the sign and mantissa bits that follow it.
int SymbolBits(const PrefixCode& code, PrefixCode::Symbol symbol);

// Writes at least one bit.
void WriteResidual(BitWriter& writer, const PrefixCode& code, const Residual& residual);

// What follows the escape, or a symbol with extras or an open class.
Residual ReadUnusualResidual(BitReader& in, unsigned symbol);

inline Residual ReadResidual(BitReader& in, const PrefixCode& code) {
  const unsigned symbol = code.Decode(in);
  if (symbol > 07777 || (symbol & symbol >> 1 & symbol >> 2 & 01111) != 0)
    return ReadUnusualResidual(in, symbol);
  auto window = static_cast<uint32_t>(in.Peek(4 * kOpenOrder));
  const auto take = [&](int axis) {
    const int width = static_cast<int>(symbol >> axis * kClassBits & 7);
    const uint32_t top = 1U << width;
    const uint32_t bits = window & (top - 1);
    window >>= width;
    in.Skip(width);
    const uint32_t sign = 0U - (bits & 1);
    return static_cast<int32_t>((((bits | top) >> 1) ^ sign) - sign);
  };
  return {{take(0), take(1), take(2), take(3)}};
}

}  // namespace throng
