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
  CodebookTrainer();

  // Counts the symbols of a few actors. Every two seconds, replaces the codebook if a new one would soon
  // repay the bytes of sending it.
  void Study(const SampleHistory& history, FrameNumber now);

  const std::shared_ptr<const SharedCodebook>& Current() const { return current_; }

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
  void Review();
  std::span<uint32_t> CountsOf(size_t code);

  PredictionBatch batch_;
  Random random_{0};
  std::vector<uint32_t> counts_;  // by code, then symbol
  std::vector<bool> counted_;     // by code
  PerLevel<std::array<SpanCosts, kLongestLeadOfClass.size()>> span_costs_;
  PerLevel<VelocitySpans> spans_;
  int64_t frames_studied_ = 0;
  std::shared_ptr<const SharedCodebook> current_;
};

}  // namespace throng
