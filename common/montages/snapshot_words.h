// A playback as viewers get it: four words of the actor's snapshots, which change only when something
// happens. From the lowest bit:
//   state    midground    phase 3, play counter 8, section 5, montage
//   anchor   midground    frame 16, step 15: where a time-sensitive montage was on that frame, or else 0
//   rate     midground    rate 13, revision 8
//   detail   foreground   root-motion scale 13, next section 5, blend 8, released 1, seek counter 3
#pragma once

#include <array>
#include <bit>
#include <cstddef>

#include "common/montages/phase.h"
#include "common/montages/play_options.h"
#include "common/values/value_type.h"

namespace throng {

struct MontageWords {
  static constexpr size_t kMidgroundCount = 3;
  static constexpr size_t kCount = 4;
  static constexpr int kSeekCounts = 8;

  MontagePhase phase = MontagePhase::kNone;
  uint8_t play = 0;
  SectionIndex section = 0;
  MontageId montage{};
  uint16_t anchor_frame = 0;
  uint16_t anchor_step = 0;
  Scale rate = kScaleOfOne;
  Scale root_motion_scale = kScaleOfOne;
  SectionIndex next_section = kNoSection;
  uint8_t blend = 0;
  bool released = false;
  uint8_t seeks = 0;
  Revision revision{};

  static constexpr std::array<int, kCount> Bits(size_t montages) {
    return {16 + static_cast<int>(std::bit_width(montages - 1)), 31, 21, 30};
  }

  constexpr std::array<Word, kCount> Pack() const {
    return {
        static_cast<Word>(phase) | Word{play} << 3 | Word{section} << 11 | static_cast<Word>(montage) << 16,
        anchor_frame | Word{anchor_step} << 16, rate | static_cast<Word>(revision) << 13,
        root_motion_scale | Word{next_section} << 13 | Word{blend} << 18 | (released ? 1U : 0U) << 26 |
            Word{seeks} % kSeekCounts << 27};
  }

  // The numbers are still the sender's claims.
  static constexpr MontageWords Unpack(const std::array<Word, kCount>& words) {
    const auto [state, anchor, rate, detail] = words;
    return {static_cast<MontagePhase>(state & 7),
            static_cast<uint8_t>(state >> 3),
            static_cast<SectionIndex>(state >> 11 & 31),
            static_cast<MontageId>(state >> 16),
            static_cast<uint16_t>(anchor),
            static_cast<uint16_t>(anchor >> 16),
            static_cast<Scale>(rate & 0x1fff),
            static_cast<Scale>(detail & 0x1fff),
            static_cast<SectionIndex>(detail >> 13 & 31),
            static_cast<uint8_t>(detail >> 18),
            (detail >> 26 & 1) != 0,
            static_cast<uint8_t>(detail >> 27),
            static_cast<Revision>(rate >> 13)};
  }

  bool IsLive() const { return phase == MontagePhase::kPlaying || phase == MontagePhase::kBlendingOut; }
  bool operator==(const MontageWords&) const = default;
};

}  // namespace throng
