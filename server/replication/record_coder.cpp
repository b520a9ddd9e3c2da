#include "server/replication/record_coder.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "common/prefetch.h"
#include "common/wide.h"

namespace throng {
namespace {

// It comes before the bits of a record that is not short.
struct LongRecord {
  static constexpr size_t kBytes = 2;

  size_t bit_count = 0;
  bool wakes = false;

  static LongRecord At(const uint8_t* bytes) {
    return {size_t{bytes[0]} >> 1 | size_t{bytes[1]} << 7, (bytes[0] & 1) != 0};
  }
  void PutAt(uint8_t* bytes) const {
    bytes[0] = static_cast<uint8_t>(bit_count << 1 | (wakes ? 1 : 0));
    bytes[1] = static_cast<uint8_t>(bit_count >> 7);
  }
};

size_t PlaceOf(uint32_t record) { return record >> ShortRecord::kShift; }

}  // namespace

void RecordCoder::BeginFrame(const Sample& sample) {
  sample_ = &sample;
  coded_words_.resize(sample.poses[level_].size());
}

RecordCoder::Long RecordCoder::Find(uint32_t record) const {
  const auto* bytes = reinterpret_cast<const uint8_t*>(&long_records_[PlaceOf(record)]);
  const auto [bit_count, wakes] = LongRecord::At(bytes);
  return {{bytes + LongRecord::kBytes, bit_count}, wakes};
}

void RecordCoder::PrefetchLong(uint32_t record) const { Prefetch(&long_records_[PlaceOf(record)]); }

void RecordCoder::Code(RecordTable& table, std::span<const Slot> slots) {
  while (!slots.empty()) {
    const std::span batch = slots.first(std::min(slots.size(), PredictionBatch::kCapacity));
    for (const Slot slot : batch) PrefetchSources(table, slot);
    if (table.base != nullptr) {
      CodeDeltas(table, batch);
    } else {
      for (const Slot slot : batch) table.records[slot] = CodeAbsolute(slot);
    }
    slots = slots.subspan(batch.size());
  }
}

// A slot that has changed hands since the older frame gets a delta too, which no view asks for.
void RecordCoder::Sweep(RecordTable& table) {
  if (table.base == nullptr) {
    for (size_t slot = 0; slot < table.records.size(); ++slot) {
      if (table.records[slot] == 0 && sample_->Holds(slot))
        table.records[slot] = CodeAbsolute(static_cast<Slot>(slot));
    }
    return;
  }
  const size_t slots = (table.older != nullptr ? table.older : table.base)->poses[level_].size();
  for (size_t first = 0; first < slots; first += PredictionBatch::kCapacity)
    CodeRun(table, first, std::min(slots - first, PredictionBatch::kCapacity));
}

void RecordCoder::PrefetchSources(const RecordTable& table, Slot slot) const {
  Prefetch(&sample_->columns.occupants[slot]);
  Prefetch(&sample_->columns.words_changed[slot]);
  if (table.base == nullptr) Prefetch(&coded_words_[slot]);
  for (const Sample* sample : {sample_, table.base, table.older}) {
    if (sample != nullptr) Prefetch(&sample->poses[level_][slot]);
  }
}

uint32_t RecordCoder::CodeAbsolute(Slot slot) {
  const Occupant& occupant = sample_->columns.occupants[slot];
  scratch_.Clear();
  scratch_.Put(slot, SlotBits());
  WriteAbsoluteState(scratch_, game_, level_,
                     {occupant.type, IncarnationOf(occupant.generation), sample_->poses[level_][slot]});
  WriteWords(slot, game_.Type(occupant.type));
  return Keep(false, false);
}

void RecordCoder::WriteWords(Slot slot, const ActorType& type) {
  CodedWords& coded = coded_words_[slot];
  if (coded.count > 0 && sample_->columns.words_changed[slot] <= coded.frame)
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

// `words_changed` has a bit for each lane.
void RecordCoder::FinishBatch(RecordTable& table, size_t count, uint64_t words_changed, const auto& slot_of) {
  batch_.FindMisses(count, table.ratio);
  const uint64_t unusual =
      RunWide([&batch = batch_, codes = table.codes, records = table.records.data(), count, slot_of] {
        uint64_t found = 0;
        for (size_t lane = 0; lane < count; ++lane) {
          const int32_t context = batch.ContextOf(lane);
          const PrefixCode::Symbol symbol = batch.SymbolOf(lane);
          const PrefixCode::Entry& entry = codes[context].Find(symbol);
          const PredictionBatch::Tail tail = batch.TailOf(lane);
          // A third of a crowd rests, in no order, so that is decided without a branch.
          const bool was_resting = context == Prediction::kResting;
          const uint32_t has_record = (symbol | (context ^ Prediction::kResting)) != 0 ? ~0U : 0U;
          const uint32_t bit_count = (entry.length + tail.count +
                                      (entry.symbol == PrefixCode::kEscape ? ShortRecord::kMaxBits + 1 : 0)) &
                                     has_record;
          records[slot_of(lane)] =
              ShortRecord::Pack((entry.bits | tail.bits << entry.length) & has_record,
                                static_cast<int>(bit_count), (has_record & was_resting) != 0);
          if (bit_count > ShortRecord::kMaxBits) found |= uint64_t{1} << lane;
        }
        return found;
      });
  for (uint64_t left = unusual | words_changed; left != 0; left &= left - 1) {
    const size_t lane = std::countr_zero(left);
    table.records[slot_of(lane)] = CodeAnyDelta(table, slot_of(lane), lane);
  }
}

void RecordCoder::CodeDeltas(RecordTable& table, std::span<const Slot> slots) {
  const std::vector<QuantisedPose>& base = table.base->poses[level_];
  const std::vector<QuantisedPose>& older = table.older != nullptr ? table.older->poses[level_] : base;
  uint64_t words_changed = 0;
  for (size_t lane = 0; lane < slots.size(); ++lane) {
    const Slot slot = slots[lane];
    batch_.SetPast(lane, base[slot], older[slot],
                   game_.Type(sample_->columns.occupants[slot].type).precision[level_]);
    batch_.SetPose(lane, sample_->poses[level_][slot]);
    if (sample_->columns.words_changed[slot] > table.base->frame) words_changed |= uint64_t{1} << lane;
  }
  FinishBatch(table, slots.size(), words_changed, [slots](size_t lane) { return slots[lane]; });
}

void RecordCoder::CodeRun(RecordTable& table, size_t first, size_t count) {
  static_assert(kChunkSlots % PredictionBatch::kCapacity == 0);
  const QuantisedPose* const base = &table.base->poses[level_][first];
  batch_.SetRun(count, base, table.older != nullptr ? &table.older->poses[level_][first] : base,
                &sample_->poses[level_][first]);
  const std::span<const Occupant> occupants = sample_->columns.occupants.From(first);
  const std::span<const FrameNumber> changes = sample_->columns.words_changed.From(first);
  const FrameNumber since = table.base->frame;
  uint64_t words_changed = 0;
  for (size_t lane = 0; lane < count;) {
    const TypeId type = occupants[lane].type;
    const PosePrecision precision = game_.Type(type).precision[level_];
    for (; lane < count && occupants[lane].type == type; ++lane) {
      batch_.SetPrecision(lane, precision);
      if (changes[lane] > since) words_changed |= uint64_t{1} << lane;
    }
  }
  FinishBatch(table, count, words_changed, [first](size_t lane) { return static_cast<Slot>(first + lane); });
}

uint32_t RecordCoder::CodeAnyDelta(const RecordTable& table, Slot slot, size_t lane) {
  if (!sample_->Holds(slot)) return 0;
  const int32_t context = batch_.ContextOf(lane);
  Residual residual = batch_.MissOf(lane);
  const bool was_resting = context == Prediction::kResting;
  const ActorType& type = game_.Type(sample_->columns.occupants[slot].type);
  const auto words = std::span(words_).first(type.layout.word_count[level_]);
  const auto base_words = std::span(base_words_).first(words.size());
  if (sample_->columns.words_changed[slot] > table.base->frame) {
    sample_->columns.CopyWords(slot, words);
    table.base->columns.CopyWords(slot, base_words);
    residual.words_changed = !std::ranges::equal(words, base_words);
  }
  if (was_resting && residual == Residual{}) return ShortRecord::Pack(0, 0);

  scratch_.Clear();
  WriteResidual(scratch_, table.codes[context], residual);
  if (residual.words_changed) WriteWordChanges(scratch_, type, base_words, words);
  return Keep(was_resting, true);
}

// What has been written to scratch_. The last word is always spare, so that any record can be read eight
// bytes at a time.
uint32_t RecordCoder::Keep(bool wakes, bool is_delta) {
  const size_t bit_count = scratch_.BitCount();
  if (is_delta && bit_count <= ShortRecord::kMaxBits)
    return ShortRecord::Pack(BitReader(scratch_.Written()).Peek(static_cast<int>(bit_count)),
                             static_cast<int>(bit_count), wakes);
  const size_t place = long_records_.size() - 1;
  long_records_.resize(place + (LongRecord::kBytes + scratch_.ByteCount() + 7) / 8 + 1);
  auto* bytes = reinterpret_cast<uint8_t*>(&long_records_[place]);
  LongRecord{bit_count, wakes}.PutAt(bytes);
  std::memcpy(bytes + LongRecord::kBytes, scratch_.Written().data(), scratch_.ByteCount());
  return static_cast<uint32_t>(place << ShortRecord::kShift);
}

}  // namespace throng
