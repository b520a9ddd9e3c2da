// Derives the near levels' prefix codes from the way this world's actors really move.
#pragma once

#include <memory>
#include <vector>

#include "common/random.h"
#include "server/replication/coded_frame.h"

namespace throng {

// How far before its baseline a snapshot looks for velocity. A shorter span magnifies rounding, and a longer
// one lags behind a turn.
inline constexpr PerLevel<int> kVelocitySpan{.midground = 6, .foreground = 4};

class CodebookTrainer {
 public:
  explicit CodebookTrainer(const GameDefinition& game);

  // Counts the symbols of a few actors. Every two seconds, replaces the codebook if a new one would soon
  // repay the bytes of sending it.
  void Study(const SampleHistory& history, FrameNumber now);

  const std::shared_ptr<const SharedCodebook>& Current() const { return current_; }

 private:
  void Count(const SampleHistory& history, FrameNumber now, Level level, Baseline baseline, size_t actors);
  void Review();
  std::span<uint32_t> CountsOf(size_t code);

  const GameDefinition& game_;
  Random random_{0};
  std::vector<uint32_t> counts_;  // by code, then symbol
  std::vector<bool> counted_;     // by code
  int64_t frames_studied_ = 0;
  std::shared_ptr<const SharedCodebook> current_;
};

}  // namespace throng
