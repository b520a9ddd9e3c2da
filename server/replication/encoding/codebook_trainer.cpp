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

constexpr size_t kBooks = kNearLevels.size() * kLongestLeadOfClass.size();

constexpr size_t FirstCodeOf(Level level, size_t lead_class) {
  return ((level == Level::kForeground ? 0 : kLongestLeadOfClass.size()) + lead_class) * Codebook::kCodes;
}

}  // namespace

CodebookTrainer::CodebookTrainer(const GameTypes& game)
    : game_(game),
      counts_(kBooks * Codebook::kCodes * PrefixCode::kAlphabetSize),
      counted_(kBooks * Codebook::kCodes) {
  for (const Level level : kNearLevels) spans_[level].fill(kSpans[kSpans.size() / 2]);
}

// Visits the slot, the context and the miss of each actor in a run of slots that has a record.
void CodebookTrainer::ForEachRecord(const SampleHistory& history, FrameNumber now, Level level,
                                    Baseline baseline, size_t first, size_t actors, const auto& visit) {
  const Sample* sample = history.Find(now);
  const Sample* base = history.Find(now - baseline.lead);
  const Sample* older = history.Find(now - baseline.lead - baseline.span);
  if (base == nullptr || older == nullptr) return;

  const size_t slots = sample->poses[level].size();
  std::array<size_t, PredictionBatch::kCapacity> lane_slots{};
  for (size_t i = first; i < first + actors;) {
    size_t count = 0;
    for (; i < first + actors && count < PredictionBatch::kCapacity; ++i) {
      const size_t slot = i < slots ? i : i - slots;
      if (!sample->Holds(slot) || !older->Holds(slot)) continue;
      batch_.Set(count, base->poses[level][slot], older->poses[level][slot], sample->poses[level][slot],
                 sample->angle_bits[level][slot]);
      lane_slots[count++] = slot;
    }
    batch_.FindMisses(count, Prediction::RatioOf(baseline));
    for (size_t lane = 0; lane < count; ++lane) {
      Residual residual = batch_.MissOf(lane);
      residual.words_changed = HaveWordsChanged(*sample, *base, level, lane_slots[lane]);
      if (batch_.HasRecord(lane) || residual.words_changed)
        visit(lane_slots[lane], batch_.ContextOf(lane), residual);
    }
  }
}

// If so, it leaves both rows of words at hand.
bool CodebookTrainer::HaveWordsChanged(const Sample& sample, const Sample& base, Level level, size_t slot) {
  if (sample.words_age[slot] >= sample.frame - base.frame) return false;
  const size_t count = game_.Type(sample.columns.occupants[slot].type).layout.word_count[level];
  sample.columns.CopyWords(slot, std::span(words_).first(count));
  base.columns.CopyWords(slot, std::span(base_words_).first(count));
  return !std::equal(words_.begin(), words_.begin() + count, base_words_.begin());
}

void CodebookTrainer::Study(const SampleHistory& history, FrameNumber now) {
  const size_t actors = std::min(kActorsPerCount, history.Find(now)->poses.foreground.size());
  for (const Level level : kNearLevels) {
    int shortest = 1;
    for (const int longest : kLongestLeadOfClass) {
      // The last class is open, but most of its leads are near its start. The midground has only even ones.
      const int widest = std::min(longest, 2 * shortest) - shortest;
      const int any_lead = shortest + static_cast<int>(random_.Below(static_cast<uint32_t>(widest) + 1));
      const int even = any_lead + any_lead % 2;
      const int of_midground = even > longest ? even - 2 : even;
      const auto lead = static_cast<uint8_t>(level == Level::kMidground ? of_midground : any_lead);
      CompareSpans(history, now, level, lead, std::min(actors, kActorsPerComparison));
      Count(history, now, level, {lead, spans_[level][ClassOfLead(lead)]}, actors);
      Count(history, now, level, {lead, 0}, (actors + kRecordsPerNewcomer - 1) / kRecordsPerNewcomer);
      shortest = longest + 1;
    }
  }
  // One at a time, which spares the tick a long frame.
  if (const auto book = static_cast<size_t>(++frames_studied_ % kFramesPerReview - kFramesPerReview / 2);
      book < kBooks)
    Review(kNearLevels[book % kNearLevels.size()], book / kNearLevels.size());
  if (frames_studied_ % kFramesPerReview == kFramesPerReview / 4) ChooseSpans();
}

void CodebookTrainer::Count(const SampleHistory& history, FrameNumber now, Level level, Baseline baseline,
                            size_t actors) {
  const size_t first = random_.Below(static_cast<uint32_t>(history.Find(now)->poses[level].size()));
  const auto count = [&](size_t code, PrefixCode::Symbol symbol) {
    code += FirstCodeOf(level, ClassOfLead(baseline.lead));
    ++CountsOf(code)[symbol];
    counted_[code] = true;
  };
  ForEachRecord(history, now, level, baseline, first, actors,
                [&](size_t slot, int32_t context, const Residual& residual) {
                  count(static_cast<size_t>(context), SymbolOf(residual));
                  const ActorType& type = game_.Type(history.Find(now)->columns.occupants[slot].type);
                  if (!residual.words_changed || !type.layout.has_montage_words) return;
                  const size_t words = type.layout.word_count[level];
                  count(Codebook::kMontageCode,
                        MontageSymbolOf(type, Words(base_words_).first(words), Words(words_).first(words)));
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
                  [&](size_t /*slot*/, int32_t context, const Residual& residual) {
                    bits += context == Prediction::kResting ? kBitsOfWake : 1;
                    for (const int64_t miss : residual.axes)
                      bits += BitWidth(std::abs(miss)) + (miss != 0 ? 1 : 0);
                  });
    span_costs_[level][ClassOfLead(lead)][i] += bits * (1 + kCostOfSpanFrame * kSpans[i]);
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

void CodebookTrainer::Review(Level level, size_t lead_class) {
  std::shared_ptr<const SharedCodebook>& current = current_[level][lead_class];
  SharedCodebook candidate{current ? current->book : Codebook{}};
  double bits_before = 0;
  double bits_after = 0;
  for (size_t code = 0, index = FirstCodeOf(level, lead_class); code < Codebook::kCodes; ++code, ++index) {
    if (!counted_[index]) continue;
    counted_[index] = false;
    const std::span<uint32_t> counts = CountsOf(index);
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
  if (saved <= kMinGain * bits_before ||
      saved * kPaybackSpans < kBitsAroundBook + static_cast<double>(codes.BitCount()))
    return;
  candidate.message = Share(message::Codes{codes.Written(), level});
  current = std::make_shared<const SharedCodebook>(std::move(candidate));
}

std::span<uint32_t> CodebookTrainer::CountsOf(size_t code) {
  return std::span(counts_).subspan(code * PrefixCode::kAlphabetSize, PrefixCode::kAlphabetSize);
}

}  // namespace throng
