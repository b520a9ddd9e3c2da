// The prefix codes of the near levels. The server derives them from its own traffic and sends them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "common/game/level.h"
#include "protocol/coding/prefix_code.h"
#include "protocol/snapshots/pose_delta.h"

namespace throng {

// The older a baseline, the larger the residuals, so each range of leads has codes of its own.
inline constexpr std::array kLongestLeadOfClass{2, 5, 10, 20, kHistoryFrames - 1};

struct Codebook {
  static constexpr size_t kCodes = kNearLevels.size() * kLongestLeadOfClass.size() * kMotionContexts;

  // Until the first codebook arrives, both sides use this default, in which every symbol is escaped.
  std::array<PrefixCode, kCodes> codes;

  static constexpr size_t ClassOf(int lead) {
    size_t lead_class = 0;
    for (const int longest : kLongestLeadOfClass) lead_class += lead > longest ? 1 : 0;
    return lead_class;
  }

  static constexpr size_t FirstFor(Level level, int lead) {
    return ((level == Level::kForeground ? 0 : kLongestLeadOfClass.size()) + ClassOf(lead)) * kMotionContexts;
  }

  // The codes for one snapshot, by a prediction's context.
  std::span<const PrefixCode> For(Level level, int lead) const {
    return std::span(codes).subspan(FirstFor(level, lead), kMotionContexts);
  }

  void Write(BitWriter& out) const {
    for (const PrefixCode& code : codes) code.Write(out);
  }

  static std::optional<Codebook> Read(Bytes bytes) {
    BitReader in(bytes);
    Codebook book;
    for (PrefixCode& code : book.codes) {
      std::optional<PrefixCode> read = PrefixCode::Read(in);
      if (!read) return std::nullopt;
      code = std::move(*read);
    }
    return book;
  }
};

}  // namespace throng
