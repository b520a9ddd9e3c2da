#include "server/replication/encoding/codebook_trainer.h"

#include <algorithm>

namespace throng {
namespace {

constexpr size_t kActorsPerCount = 96;
constexpr size_t kActorsPerComparison = 12;
constexpr int kFramesPerReview = 2 * kFramesPerSecond;

// One record in this many is of a member too new to have a velocity.
constexpr size_t kRecordsPerNewcomer = 8;

// A new codebook must save this share of the symbols' bits.
constexpr double kMinGain = 0.04;

// The counts span a few seconds. A new codebook must repay a client within this many such spans.
constexpr double kPaybackSpans = 3;

// About what a wake costs, and each frame of span in the members that it leaves without a velocity.
constexpr int kBitsOfWake = 9;
constexpr double kCostOfSpanFrame = 0.004;

}  // namespace

CodebookTrainer::CodebookTrainer()
    : counts_(Codebook::kCodes * PrefixCode::kAlphabetSize), counted_(Codebook::kCodes) {
  for (const Level level : kNearLevels) spans_[level].fill(kSpans[kSpans.size() / 2]);
}

// Visits the context and the miss of each actor in a run of slots that has a record.
void CodebookTrainer::ForEachRecord(const SampleHistory& history, FrameNumber now, Level level,
                                    Baseline baseline, size_t first, size_t actors, const auto& visit) {
  const Sample* sample = history.Find(now);
  const Sample* base = history.Find(now - baseline.lead);
  const Sample* older = history.Find(now - baseline.lead - baseline.span);
  if (base == nullptr || older == nullptr) return;

  const size_t slots = sample->poses[level].size();
  std::array<bool, PredictionBatch::kCapacity> words_changed{};
  for (size_t i = first; i < first + actors;) {
    size_t count = 0;
    for (; i < first + actors && count < PredictionBatch::kCapacity; ++i) {
      const size_t slot = i < slots ? i : i - slots;
      if (!sample->Holds(slot) || !older->Holds(slot)) continue;
      batch_.Set(count, base->poses[level][slot], older->poses[level][slot], sample->poses[level][slot],
                 sample->angle_bits[level][slot]);
      words_changed[count++] = sample->words_age[slot] < baseline.lead;
    }
    batch_.FindMisses(count, Prediction::RatioOf(baseline));
    for (size_t lane = 0; lane < count; ++lane) {
      Residual residual = batch_.MissOf(lane);
      residual.words_changed = words_changed[lane];
      if (batch_.HasRecord(lane) || residual.words_changed) visit(batch_.ContextOf(lane), residual);
    }
  }
}

void CodebookTrainer::Study(const SampleHistory& history, FrameNumber now) {
  const size_t actors = std::min(kActorsPerCount, history.Find(now)->poses.foreground.size());
  for (const Level level : kNearLevels) {
    int shortest = 1;
    for (const int longest : kLongestLeadOfClass) {
      // The last class is open, but most of its leads are near its start. Views prefer even ones.
      const int widest = std::min(longest, 2 * shortest) - shortest;
      const int any_lead = shortest + static_cast<int>(random_.Below(static_cast<uint32_t>(widest) + 1));
      const int even = any_lead + any_lead % 2;
      const auto lead = static_cast<uint8_t>(even > longest ? even - 2 : even);
      CompareSpans(history, now, level, lead, std::min(actors, kActorsPerComparison));
      Count(history, now, level, {lead, spans_[level][Codebook::ClassOf(lead)]}, actors);
      Count(history, now, level, {lead, 0}, (actors + kRecordsPerNewcomer - 1) / kRecordsPerNewcomer);
      shortest = longest + 1;
    }
  }
  if (++frames_studied_ % kFramesPerReview == kFramesPerReview / 2) Review();
  if (frames_studied_ % kFramesPerReview == kFramesPerReview / 4) ChooseSpans();
}

void CodebookTrainer::Count(const SampleHistory& history, FrameNumber now, Level level, Baseline baseline,
                            size_t actors) {
  const size_t first = random_.Below(static_cast<uint32_t>(history.Find(now)->poses[level].size()));
  ForEachRecord(history, now, level, baseline, first, actors, [&](int32_t context, const Residual& residual) {
    const size_t code = Codebook::FirstFor(level, baseline.lead) + context;
    ++CountsOf(code)[SymbolOf(residual)];
    counted_[code] = true;
  });
}

// On the same actors, by the widths of their misses.
void CodebookTrainer::CompareSpans(const SampleHistory& history, FrameNumber now, Level level, uint8_t lead,
                                   size_t actors) {
  if (history.Find(now - lead - kSpans.back()) == nullptr) return;
  const size_t first = random_.Below(static_cast<uint32_t>(history.Find(now)->poses[level].size()));
  for (size_t i = 0; i < kSpans.size(); ++i) {
    int bits = 0;
    ForEachRecord(history, now, level, {lead, kSpans[i]}, first, actors,
                  [&](int32_t context, const Residual& residual) {
                    bits += context == Prediction::kResting ? kBitsOfWake : 1;
                    for (const int64_t miss : residual.axes)
                      bits += BitWidth(std::abs(miss)) + (miss != 0 ? 1 : 0);
                  });
    span_costs_[level][Codebook::ClassOf(lead)][i] += bits * (1 + kCostOfSpanFrame * kSpans[i]);
  }
}

void CodebookTrainer::ChooseSpans() {
  for (const Level level : kNearLevels) {
    for (size_t lead_class = 0; lead_class < kLongestLeadOfClass.size(); ++lead_class) {
      SpanCosts& costs = span_costs_[level][lead_class];
      if (std::ranges::max(costs) > 1)
        spans_[level][lead_class] = kSpans[std::ranges::min_element(costs) - costs.begin()];
      for (double& cost : costs) cost /= 2;
    }
  }
}

void CodebookTrainer::Review() {
  SharedCodebook candidate{current_ ? current_->book : Codebook{}};
  double bits_before = 0;
  double bits_after = 0;
  for (size_t code = 0; code < Codebook::kCodes; ++code) {
    if (!counted_[code]) continue;
    counted_[code] = false;
    const std::span<uint32_t> counts = CountsOf(code);
    PrefixCode fitted = PrefixCode::FromCounts(counts);
    for (PrefixCode::Symbol symbol = 0; symbol < PrefixCode::kAlphabetSize; ++symbol) {
      if (counts[symbol] == 0) continue;
      bits_before += 1.0 * counts[symbol] * SymbolBits(candidate.book.codes[code], symbol);
      bits_after += 1.0 * counts[symbol] * SymbolBits(fitted, symbol);
      counts[symbol] -= (counts[symbol] + 3) / 4;
    }
    candidate.book.codes[code] = std::move(fitted);
  }

  BitWriter codes;
  candidate.book.Write(codes);
  const double saved = bits_before - bits_after;
  const double saved_per_client = saved / static_cast<double>(kLongestLeadOfClass.size());
  if (saved <= kMinGain * bits_before ||
      saved_per_client * kPaybackSpans < static_cast<double>(codes.BitCount())) {
    return;
  }
  candidate.message = Share(message::Codes{codes.Written()});
  current_ = std::make_shared<const SharedCodebook>(std::move(candidate));
}

std::span<uint32_t> CodebookTrainer::CountsOf(size_t code) {
  return std::span(counts_).subspan(code * PrefixCode::kAlphabetSize, PrefixCode::kAlphabetSize);
}

}  // namespace throng
