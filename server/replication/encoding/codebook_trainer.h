// Derives the near levels' prefix codes and velocity spans from the way this world's actors really move.
#pragma once

#include <memory>
#include <vector>

#include "common/base/random.h"
#include "protocol/snapshots/prediction_batch.h"
#include "server/replication/encoding/coded_frame.h"

namespace throng {

class CodebookTrainer {
 public:
  explicit CodebookTrainer(const GameTypes& game);

  // Counts the symbols of a few actors. Every two seconds, replaces each codebook if a new one would soon
  // repay the bytes of sending it.
  void Study(const SampleHistory& history, FrameNumber now);

  const Codebooks& Current() const { return current_; }

  const PerLevel<VelocitySpans>& Spans() const { return spans_; }

 private:
  // A shorter span magnifies rounding, and a longer one lags behind a turn.
  static constexpr std::array<uint8_t, 5> kSpans{2, 4, 6, 8, 10};
  using SpanCosts = std::array<double, kSpans.size()>;

  void CompareSpans(const SampleHistory& history, FrameNumber now, Level level, uint8_t lead, size_t actors);
  void ChooseSpans();
  void ForEachRecord(const SampleHistory& history, FrameNumber now, Level level, Baseline baseline,
                     size_t first, size_t actors, const auto& visit);
  void Count(const SampleHistory& history, FrameNumber now, Level level, Baseline baseline, size_t actors);
  bool HaveWordsChanged(const Sample& sample, const Sample& base, Level level, size_t slot);
  void Review(Level level, size_t lead_class);
  std::span<uint32_t> CountsOf(size_t code);

  const GameTypes& game_;

  PredictionBatch batch_;
  std::array<Word, kMaxWords> words_{};
  std::array<Word, kMaxWords> base_words_{};
  Random random_{0};
  std::vector<uint32_t> counts_;  // by level, class of lead, code and symbol
  std::vector<bool> counted_;     // by all but the symbol
  PerLevel<PerLeadClass<SpanCosts>> span_costs_;
  PerLevel<VelocitySpans> spans_;
  int64_t frames_studied_ = 0;
  Codebooks current_;
};

}  // namespace throng
