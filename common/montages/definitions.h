// Montages as a game declares them: timelines with no animation, counted in steps.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/abilities/tags.h"
#include "common/base/ids.h"
#include "common/base/time.h"
#include "common/montages/play_options.h"
#include "common/movement/pose.h"

namespace throng {

inline constexpr size_t kMaxMontages = 1024;
inline constexpr int32_t kMaxMontageSteps = 300 * kFramesPerSecond;
inline constexpr size_t kMaxActions = 64;
inline constexpr int kMaxBlendSteps = 4 * kFramesPerSecond;
inline constexpr int32_t kMaxRootStep = 2 * kUnitsPerMetre;  // on each axis
inline constexpr Scale kMinRate = kScaleOfOne / 10;
inline constexpr Scale kMaxScale = 8 * kScaleOfOne;  // of a rate, or of root motion

inline constexpr int32_t kShortestSection = kPositionsPerStep / 2;

// To the nearest.
constexpr int32_t StepsOf(double seconds) {
  return static_cast<int32_t>(RoundToInteger(seconds * kFramesPerSecond));
}
constexpr Scale ToScale(double factor) { return static_cast<Scale>(RoundToInteger(factor * kScaleOfOne)); }
constexpr double FromScale(Scale scale) { return 1.0 * scale / kScaleOfOne; }

// The sections of a montage follow one another without a gap, from its start to its end.
struct MontageSection {
  std::string name;
  int32_t start = 0;
  int32_t end = 0;
  SectionIndex next = kNoSection;        // itself for a loop, and none to end the montage
  SectionIndex on_release = kNoSection;  // where it jumps once the input is released
  uint32_t branches = 0;                 // a bit for each section that the owner may choose from here

  // So that a loop keeps its period, the last step of each of its sections is this many positions longer.
  int16_t remainder = 0;

  int32_t StartPosition() const { return start * kPositionsPerStep; }
  int32_t EndPosition() const { return end * kPositionsPerStep + remainder; }
  int32_t StepAt(int32_t position) const { return std::min(position / kPositionsPerStep, end - 1); }
  bool operator==(const MontageSection&) const = default;
};

// It fires on its first step, and is open up to its end.
struct MontageAction {
  std::string name;
  ActionKind kind{};
  int32_t start = 0;
  int32_t end = 0;
  Tags tags;       // that the actor has while it is open
  Tags immune_to;  // effects with these tags do not apply meanwhile

  bool operator==(const MontageAction&) const = default;
};

// How the root moves in one step: forward, left and up as it faces before the step's turn.
struct RootStep {
  int16_t forward = 0;
  int16_t left = 0;
  int16_t up = 0;
  int16_t turn = 0;

  bool operator==(const RootStep&) const = default;
};

struct MontageDefinition {
  std::string name;
  int32_t length = 0;
  uint8_t blend_in = 0;
  uint8_t blend_out = 0;
  bool time_sensitive = false;
  Scale control = kScaleOfOne;  // the share of the player's input that counts while it plays
  bool can_turn = true;         // or else the actor faces as it began, and as the root turns it
  std::vector<MontageSection> sections;
  std::vector<MontageAction> actions;
  std::vector<RootStep> root_motion;  // for each step, or for none
  bool lifts = false;                 // whether any of it is vertical; set by LayOut

  // Whether viewers draw its actor at the server's present, by its root motion, instead of a little behind.
  bool IsDrawnAhead() const { return time_sensitive && !root_motion.empty(); }
  std::optional<SectionIndex> FindSection(std::string_view wanted) const {
    const auto found = std::ranges::find(sections, wanted, &MontageSection::name);
    return found == sections.end() ? std::nullopt
                                   : std::optional(static_cast<SectionIndex>(found - sections.begin()));
  }

  bool operator==(const MontageDefinition&) const = default;
};

}  // namespace throng
