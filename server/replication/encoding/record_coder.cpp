#include "server/replication/encoding/record_coder.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "common/base/prefetch.h"
#include "common/base/simd_dispatch.h"

namespace throng {
namespace {

constexpr size_t kBatch = PredictionBatch::kCapacity;

// The short records of a batch. Any other is left uncoded. A third of a crowd rests, in no order, so nothing
// here is a branch.
void JoinShort(const PredictionBatch& batch, const PrefixCode::Entry* heads,
               EncodedRecord* __restrict records) {
  for (size_t lane = 0; lane < kBatch; ++lane) {
    const PredictionBatch::Tail tail = batch.TailOf(lane);
    const uint32_t length = heads[lane].IsEscape() ? EncodedRecord::kMaxShortBits + 1 : heads[lane].Length();
    const uint32_t mask = batch.HasRecord(lane) ? ~0U : 0U;
    records[lane] = EncodedRecord::IfShort((heads[lane].Bits() | tail.bits << length) & mask,
                                           (length + tail.count) & mask,
                                           (batch.ContextOf(lane) == Prediction::kResting ? mask : 0) != 0);
  }
}

// A bit for each byte, which is 0 or 1. The product adds up each of eight in a bit of its top byte.
uint64_t MaskOf(const std::array<uint8_t, kBatch>& flags) {
  uint64_t mask = 0;
  for (size_t first = 0; first < kBatch; first += 8) {
    uint64_t eight = 0;
    std::memcpy(&eight, &flags[first], sizeof eight);
    mask |= eight * 0x0102'0408'1020'4080 >> 56 << first;
  }
  return mask;
}

}  // namespace

void RecordCoder::BeginFrame(const Sample& sample) {
  sample_ = &sample;
  coded_words_.resize(sample.poses[level_].size());
}

void RecordCoder::Code(RecordTable& table, std::span<const Slot> slots) {
  while (!slots.empty()) {
    const std::span batch = slots.first(std::min(slots.size(), kBatch));
    if (table.base != nullptr) {
      CodeDeltas(table, batch);
    } else {
      for (const Slot slot : batch) PrefetchAbsolute(slot);
      for (const Slot slot : batch) table.records[slot] = CodeAbsolute(slot);
    }
    slots = slots.subspan(batch.size());
  }
}

// A slot that has changed hands since the older frame gets a delta too, which no view asks for.
void RecordCoder::Sweep(RecordTable& table) {
  if (table.base == nullptr) {
    for (size_t slot = 0; slot < table.records.size(); ++slot) {
      if (!table.records[slot].IsCoded() && sample_->Holds(slot))
        table.records[slot] = CodeAbsolute(static_cast<Slot>(slot));
    }
    return;
  }
  const size_t slots = (table.older != nullptr ? table.older : table.base)->poses[level_].size();
  for (size_t first = 0; first + kBatch <= slots; first += kBatch) CodeRun(table, first);
  std::array<Slot, kBatch> rest{};
  std::iota(rest.begin(), rest.end(), static_cast<Slot>(slots - slots % kBatch));
  Code(table, std::span(rest).first(slots % kBatch));
}

void RecordCoder::PrefetchAbsolute(Slot slot) const {
  Prefetch(&sample_->columns.occupants[slot], 1);
  Prefetch(&sample_->poses[level_][slot]);
  Prefetch(&coded_words_[slot]);
}

EncodedRecord RecordCoder::CodeAbsolute(Slot slot) {
  const Occupant& occupant = sample_->columns.occupants[slot];
  scratch_.Clear();
  scratch_.Put(slot, SlotBits());
  WriteAbsoluteState(scratch_, game_, level_,
                     {occupant.type, IncarnationOf(occupant.generation), sample_->poses[level_][slot]});
  WriteWords(slot, game_.Type(occupant.type));
  return EncodedRecord::Of(scratch_, false, pieces_);
}

void RecordCoder::WriteWords(Slot slot, const ActorType& type) {
  CodedWords& coded = coded_words_[slot];
  if (coded.count > 0 && sample_->frame - sample_->words_age[slot] <= coded.frame)
    return scratch_.Put(coded.bits, static_cast<int>(coded.count));
  const auto words = std::span(words_).first(type.layout.word_count[level_]);
  sample_->columns.CopyWords(slot, words);
  const size_t start = scratch_.BitCount();
  WriteAbsoluteWords(scratch_, type, words);
  const size_t count = scratch_.BitCount() - start;
  coded = {};
  if (count > kMaxBitsAtOnce) return;
  BitReader written(scratch_.Written());
  written.Skip(static_cast<int>(start));
  coded = {written.Peek(static_cast<int>(count)) & LowBits(kMaxBitsAtOnce), count & 0xff, sample_->frame};
}

void RecordCoder::FinishBatch(RecordTable& table, size_t count, const uint8_t* words_ages,
                              const auto& slot_of) {
  batch_.FindMisses(count, table.ratio);
  const auto lead = static_cast<uint8_t>(sample_->frame - table.base->frame);
  const uint64_t others =
      RunWide([&, count, slot_of, codes = table.codes.data(), records = table.records.data()] {
#pragma GCC unroll 4
        for (size_t lane = 0; lane < count; ++lane)
          heads_[lane] = codes[batch_.ContextOf(lane)].Find(batch_.SymbolOf(lane));
        JoinShort(batch_, heads_.data(), short_.data());
        for (size_t lane = 0; lane < count; ++lane) records[slot_of(lane)] = short_[lane];
        std::array<uint8_t, kBatch> is_other{};
        for (size_t lane = 0; lane < kBatch; ++lane)
          is_other[lane] = (short_[lane].IsCoded() ? 0 : 1) | (words_ages[lane] < lead ? 1 : 0);
        return MaskOf(is_other) & ~uint64_t{0} >> (kBatch - count);
      });
  for (uint64_t left = others; left != 0; left &= left - 1) {
    const size_t lane = std::countr_zero(left);
    table.records[slot_of(lane)] = CodeAnyDelta(table, static_cast<Slot>(slot_of(lane)), lane);
  }
}

void RecordCoder::CodeDeltas(RecordTable& table, std::span<const Slot> slots) {
  const QuantisedPose* const base = table.base->poses[level_].data();
  const QuantisedPose* const older = table.older != nullptr ? table.older->poses[level_].data() : base;
  const QuantisedPose* const poses = sample_->poses[level_].data();
  const AngleBits* const angle_bits = sample_->angle_bits[level_].data();
  std::array<uint8_t, kBatch> words_ages{};
  for (size_t lane = 0; lane < slots.size(); ++lane) {
    const Slot slot = slots[lane];
    batch_.Set(lane, base[slot], older[slot], poses[slot], angle_bits[slot]);
    words_ages[lane] = sample_->words_age[slot];
  }
  FinishBatch(table, slots.size(), words_ages.data(), [slots](size_t lane) { return slots[lane]; });
}

void RecordCoder::CodeRun(RecordTable& table, size_t first) {
  const QuantisedPose* const base = &table.base->poses[level_][first];
  batch_.SetRun(base, table.older != nullptr ? &table.older->poses[level_][first] : base,
                &sample_->poses[level_][first], &sample_->angle_bits[level_][first]);
  FinishBatch(table, kBatch, &sample_->words_age[first], [first](size_t lane) { return first + lane; });
}

EncodedRecord RecordCoder::CodeAnyDelta(const RecordTable& table, Slot slot, size_t lane) {
  if (!sample_->Holds(slot)) return {};
  const int32_t context = batch_.ContextOf(lane);
  Residual residual = batch_.MissOf(lane);
  const bool was_resting = context == Prediction::kResting;
  const ActorType& type = game_.Type(sample_->columns.occupants[slot].type);
  const auto words = std::span(words_).first(type.layout.word_count[level_]);
  const auto base_words = std::span(base_words_).first(words.size());
  if (sample_->words_age[slot] < sample_->frame - table.base->frame) {
    sample_->columns.CopyWords(slot, words);
    table.base->columns.CopyWords(slot, base_words);
    residual.words_changed = !std::ranges::equal(words, base_words);
  }
  if (was_resting && residual == Residual{}) return EncodedRecord::IfShort(0, 0, false);

  scratch_.Clear();
  WriteResidual(scratch_, table.codes[context], residual);
  const DeltaContext delta{table.codes[Codebook::kMontageCode], sample_->frame};
  if (residual.words_changed) WriteWordChanges(scratch_, type, base_words, words, &delta);
  return EncodedRecord::Of(scratch_, was_resting, pieces_);
}

}  // namespace throng
