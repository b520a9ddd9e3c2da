#include "server/replication/codebook_trainer.h"

#include <algorithm>

namespace throng {
namespace {

constexpr size_t kActorsPerCount = 96;
constexpr int kFramesPerReview = 2 * kFramesPerSecond;

// One record in this many is of a member too new to have a velocity.
constexpr size_t kRecordsPerNewcomer = 8;

// A new codebook must save this share of the symbols' bits.
constexpr double kMinGain = 0.04;

// The counts span a few seconds. A new codebook must repay a client within this many such spans.
constexpr double kPaybackSpans = 3;

}  // namespace

CodebookTrainer::CodebookTrainer(const GameDefinition& game)
    : game_(game), counts_(Codebook::kCodes * PrefixCode::kAlphabetSize), counted_(Codebook::kCodes) {}

void CodebookTrainer::Study(const SampleHistory& history, FrameNumber now) {
  const size_t actors = std::min(kActorsPerCount, history.Find(now)->poses.foreground.size());
  for (const Level level : kNearLevels) {
    const int period = kFramesPerUpdate[level];
    int shortest = 1;
    for (const int longest : kLongestLeadOfClass) {
      // The last class is open, but most of its leads are near its start.
      const int widest = std::min(longest, 2 * shortest) - shortest;
      const int any_lead = shortest + static_cast<int>(random_.Below(static_cast<uint32_t>(widest) + 1));
      const int rounded = (any_lead + period - 1) / period * period;
      const auto lead = static_cast<uint8_t>(rounded > longest ? rounded - period : rounded);
      Count(history, now, level, {lead, static_cast<uint8_t>(kVelocitySpan[level])}, actors);
      Count(history, now, level, {lead, 0}, (actors + kRecordsPerNewcomer - 1) / kRecordsPerNewcomer);
      shortest = longest + 1;
    }
  }
  if (++frames_studied_ % kFramesPerReview == kFramesPerReview / 2) Review();
}

void CodebookTrainer::Count(const SampleHistory& history, FrameNumber now, Level level, Baseline baseline,
                            size_t actors) {
  const Sample* sample = history.Find(now);
  const Sample* base = history.Find(now - baseline.lead);
  const Sample* older = history.Find(now - baseline.lead - baseline.span);
  if (base == nullptr || older == nullptr) return;

  const Predictor predictor(baseline);
  const size_t slots = sample->poses[level].size();
  const size_t first = random_.Below(static_cast<uint32_t>(slots));
  for (size_t i = first; i < first + actors; ++i) {
    const size_t slot = i < slots ? i : i - slots;
    if (!sample->Holds(slot) || !older->Holds(slot)) continue;
    const PosePrecision& precision = game_.Type(sample->columns.occupants[slot].type).precision[level];
    const Prediction prediction = predictor.Predict(
        base->poses[level][slot], baseline.span > 0 ? &older->poses[level][slot] : nullptr, precision);
    Residual residual = Subtract(sample->poses[level][slot], prediction.pose, precision);
    residual.words_changed = sample->columns.words_changed[slot] > base->frame;
    if (prediction.context == MotionContext::kResting && residual == Residual{}) continue;

    const size_t code = Codebook::IndexFor(level, baseline.lead, prediction.context);
    ++CountsOf(code)[SymbolOf(residual)];
    counted_[code] = true;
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
