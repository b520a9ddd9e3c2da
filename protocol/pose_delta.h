// A near-level pose as its difference from a prediction, with one prefix code for the whole actor.
#pragma once

#include <array>
#include <cstdint>

#include "common/game.h"
#include "protocol/actor_state.h"
#include "protocol/prefix_code.h"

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

// The magnitude class of all four axes together. They are far from independent, so one joint symbol is
// much shorter than a symbol each.
PrefixCode::Symbol SymbolOf(const Residual& residual);

// What the symbol costs under a code, without the sign and mantissa bits that follow it.
int SymbolBits(const PrefixCode& code, PrefixCode::Symbol symbol);

// Of the usual residual, which is small and needs no escape. For any other the count is 0.
struct PackedResidual {
  uint64_t bits = 0;
  int count = 0;
};
PackedResidual PackResidual(const PrefixCode& code, const Residual& residual);

// Writes at least one bit.
void WriteResidual(BitWriter& out, const PrefixCode& code, const Residual& residual);
Residual ReadResidual(BitReader& in, const PrefixCode& code);

}  // namespace throng
