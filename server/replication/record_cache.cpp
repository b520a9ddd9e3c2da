#include "server/replication/record_cache.h"

#include <algorithm>

namespace throng {
namespace {

// A cached record is 0 until it is coded. Then it is a ShortRecord, or else says where its bits are:
// the byte offset in the top 32 bits, the length in the next 24, and these flags.
constexpr uint64_t kLong = 1;
constexpr uint64_t kWakes = 2;

constexpr size_t kPopularShare = 4;  // one slot in this many

}  // namespace

void RecordCache::BeginFrame(const CodedFrame& coded) {
  coded_ = &coded;
  sample_ = coded.history.Find(coded.frame->number);
  Clear();
}

RecordCache::Tables RecordCache::TablesFor(const Codebook& codebook, Baseline baseline) {
  if (tables_in_use_ + 3 > kMaxTables) Clear();
  return {Find(nullptr, {}), Find(&codebook, {baseline.lead, 0}), Find(&codebook, baseline)};
}

void RecordCache::Write(Table& table, Slot slot, SnapshotWriter& writer) {
  if (table.records_[slot] == 0) Fill(table, slot);
  const uint64_t record = table.records_[slot];
  if (ShortRecord::Is(record)) {
    writer.KeepRun({&slot, 1}, table.records_);
    return;
  }
  const BitString bits{long_records_.Written().subspan(record >> 32), record >> 8 & LowBits(24)};
  if (table.base_ == nullptr) {
    writer.Join(slot, bits);
  } else if ((record & kWakes) != 0) {
    writer.Wake(slot, bits);
  } else {
    writer.Keep(slot, bits);
  }
}

// Coding on demand jumps about in memory, and costs several times as much as coding in slot order. So a table
// of deltas that proves popular is finished in one sweep.
void RecordCache::Fill(Table& table, Slot wanted) {
  const auto fill = [&](size_t slot) {
    table.records_[slot] = Code(table, static_cast<Slot>(slot));
    table.filled_.push_back(static_cast<Slot>(slot));
  };
  fill(wanted);
  if (table.older_ == nullptr || table.filled_.size() != table.records_.size() / kPopularShare) return;
  for (size_t slot = 0; slot < table.records_.size(); ++slot) {
    if (table.records_[slot] == 0 && sample_->Holds(slot) && table.older_->Holds(slot)) fill(slot);
  }
}

RecordCache::Table& RecordCache::Find(const Codebook* codebook, Baseline baseline) {
  const auto in_use = tables_.begin() + static_cast<ptrdiff_t>(tables_in_use_);
  const auto found = std::find_if(tables_.begin(), in_use, [&](const Table& table) {
    return table.baseline_ == baseline && table.codebook_ == codebook;
  });
  if (found != in_use) return *found;

  Table& table = tables_in_use_ < tables_.size() ? tables_[tables_in_use_] : tables_.emplace_back();
  ++tables_in_use_;
  const FrameNumber base_frame = sample_->frame - baseline.lead;
  table.codebook_ = codebook;
  table.baseline_ = baseline;
  table.predictor_ = Predictor(baseline);
  table.base_ = baseline.lead > 0 ? coded_->history.Find(base_frame) : nullptr;
  table.older_ = baseline.span > 0 ? coded_->history.Find(base_frame - baseline.span) : nullptr;
  table.records_.resize(coded_->frame->SlotCount());
  return table;
}

void RecordCache::Clear() {
  for (; tables_in_use_ > 0; --tables_in_use_) {
    Table& table = tables_[tables_in_use_ - 1];
    for (const Slot slot : table.filled_) table.records_[slot] = 0;
    table.filled_.clear();
  }
  long_records_.Clear();
}

uint64_t RecordCache::Code(const Table& table, Slot slot) {
  const Occupant& occupant = sample_->columns.occupants[slot];
  const ActorType& type = game_.Type(occupant.type);
  const size_t offset = long_records_.ByteCount();
  bool wakes = false;
  if (table.base_ != nullptr) {
    wakes = CodeDelta(table, slot, type);
  } else {
    const auto words = std::span(words_).first(type.layout.word_count[level_]);
    sample_->columns.CopyWords(slot, words);
    WriteAbsolute(long_records_, game_, level_,
                  {occupant.type, IncarnationOf(occupant.generation), sample_->poses[level_][slot]}, words);
  }

  const size_t bit_count = long_records_.BitCount() - offset * 8;
  if (table.base_ != nullptr && !wakes && bit_count <= kMaxBitsAtOnce) {
    return ShortRecord::Pack(long_records_.TakeBack(offset), bit_count);
  }
  long_records_.Align();
  return uint64_t{offset} << 32 | bit_count << 8 | kLong | (wakes ? kWakes : 0);
}

// Appends to long_records_, and returns whether the actor was resting and has changed.
bool RecordCache::CodeDelta(const Table& table, Slot slot, const ActorType& type) {
  const PosePrecision& precision = type.precision[level_];
  const Prediction prediction = table.predictor_.Predict(
      table.base_->poses[level_][slot],
      table.older_ != nullptr ? &table.older_->poses[level_][slot] : nullptr, precision);
  Residual residual = Subtract(sample_->poses[level_][slot], prediction.pose, precision);

  const auto words = std::span(words_).first(type.layout.word_count[level_]);
  const auto base_words = std::span(base_words_).first(words.size());
  if (sample_->columns.words_changed[slot] > table.base_->frame) {
    sample_->columns.CopyWords(slot, words);
    table.base_->columns.CopyWords(slot, base_words);
    residual.words_changed = !std::ranges::equal(words, base_words);
  }
  const bool resting = prediction.context == MotionContext::kResting;
  if (resting && residual == Residual{}) return false;

  const size_t code = Codebook::IndexFor(level_, table.baseline_.lead, prediction.context);
  WriteResidual(long_records_, table.codebook_->codes[code], residual);
  if (residual.words_changed) WriteWordChanges(long_records_, type, base_words, words);
  return resting;
}

}  // namespace throng
