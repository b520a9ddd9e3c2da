// The prefix codes of one near level. The server derives them from its own traffic and sends them.
#pragma once

#include <array>
#include <optional>

#include "protocol/coding/prefix_code.h"
#include "protocol/snapshots/pose_delta.h"

namespace throng {

// Until the first codebook arrives, both sides use the default, in which every symbol is escaped.
struct Codebook {
  // The residuals' codes come first, by a prediction's context.
  static constexpr size_t kMontageCode = kMotionContexts;
  static constexpr size_t kCodes = kMontageCode + 1;

  std::array<PrefixCode, kCodes> codes;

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
