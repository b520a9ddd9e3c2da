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

// What an actor was doing at the baseline, which says much about how wrong the prediction will be.
enum class MotionContext : uint8_t { kUnknown, kResting, kStraight, kTurning, kVertical, kVerticalTurning };
inline constexpr size_t kMotionContexts = 6;

struct Prediction {
  QuantisedPose pose;
  MotionContext context = MotionContext::kUnknown;
};

// Extrapolates poses across one baseline.
class Predictor {
 public:
  explicit Predictor(Baseline baseline);

  // `older` is null for an actor that the older snapshot lacks.
  Prediction Predict(const QuantisedPose& base, const QuantisedPose* older,
                     const PosePrecision& precision) const;

 private:
  int64_t ratio_;  // lead / span, times 2^16
};

struct Residual {
  std::array<int32_t, 4> axes{};  // x, y, z, yaw
  int32_t pitch = 0;
  bool words_changed = false;

  bool operator==(const Residual&) const = default;
};

Residual Subtract(const QuantisedPose& actual, const QuantisedPose& predicted,
                  const PosePrecision& precision);
QuantisedPose Add(const QuantisedPose& predicted, const Residual& residual, const PosePrecision& precision);

// The magnitude class of all four axes together. They are far from independent, so one joint symbol is
// much shorter than a symbol each.
PrefixCode::Symbol SymbolOf(const Residual& residual);

// What the symbol costs under a code, without the sign and mantissa bits that follow it.
int SymbolBits(const PrefixCode& code, PrefixCode::Symbol symbol);

// Writes at least one bit.
void WriteResidual(BitWriter& out, const PrefixCode& code, const Residual& residual);
Residual ReadResidual(BitReader& in, const PrefixCode& code);

}  // namespace throng
