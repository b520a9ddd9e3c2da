// What is said of a montage outside its definition: which one to play, how fast, and from where.
#pragma once

#include <cstddef>
#include <cstdint>

#include "common/base/ids.h"
#include "common/base/scale.h"

namespace throng {

inline constexpr size_t kMaxSections = 31;

// A section's place in its montage.
using SectionIndex = uint8_t;
inline constexpr SectionIndex kNoSection = kMaxSections;

// A position on a timeline counts thousandths of a step, so a rate is also the distance of one step.
inline constexpr int32_t kPositionsPerStep = kScaleOfOne;

// The numbers are part of the wire protocol.
enum class ActionKind : uint8_t { kEvent, kHit, kCombo, kInvulnerable, kWindow };

struct MontagePlay {
  MontageId montage{};
  Scale rate = kScaleOfOne;
  SectionIndex start_section = 0;
  int32_t start_step = 0;  // from the start of that section
  Scale root_motion_scale = kScaleOfOne;
  bool stop_when_ability_ends = true;

  bool operator==(const MontagePlay&) const = default;
};

}  // namespace throng
