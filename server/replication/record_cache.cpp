#include "server/replication/record_cache.h"

#include <algorithm>

#include "common/prefetch.h"
#include "protocol/prediction.h"

namespace throng {
namespace {

constexpr size_t kPopularShare = 3;  // one slot in this many
constexpr size_t kLookAhead = 8;
constexpr size_t kMaxPrefetched = 64;

// With one more table of the longest records, a place still fits the bits that a ShortRecord leaves free.
constexpr size_t kMaxLongWords = size_t{1} << 24;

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

void RecordCache::BeginFrame(const CodedFrame& coded) {
  coded_ = &coded;
  sample_ = coded.history.Find(coded.frame->number);
  Clear();
}

void RecordCache::PrefetchRecords(const Codebook& codebook, Baseline baseline,
                                  std::span<const Slot> members) {
  if (members.empty()) return;
  const Table& table = Find(codebook, baseline);
  for (const Slot slot : members.first(std::min(members.size(), kMaxPrefetched))) {
    if (table.base != nullptr) {
      Prefetch(&table.records[slot]);
    } else {
      Prefetch(&long_records_[PlaceOf(table.records[slot])]);
    }
  }
}

void RecordCache::Write(const Codebook& codebook, Baseline baseline, std::span<const Slot> members,
                        size_t end, SnapshotWriter& writer) {
  if (writer.Next() >= end || !writer.HasRoom()) return;
  if (long_records_.size() > kMaxLongWords) Clear();
  Table& table = Find(codebook, baseline);
  do {
    const Slot slot = members[writer.Next()];
    if (table.records[slot] == 0) Fill(table, members.first(end).subspan(writer.Next()));
    if (ShortRecord::Is(table.records[slot])) {
      writer.AddRun(members.first(end).subspan(writer.Next()), table.records);
    } else {
      const auto* bytes = reinterpret_cast<const uint8_t*>(&long_records_[PlaceOf(table.records[slot])]);
      const auto [bit_count, wakes] = LongRecord::At(bytes);
      writer.Add({bytes + LongRecord::kBytes, bit_count}, wakes);
    }
  } while (writer.Next() < end && writer.HasRoom());
}

RecordCache::Table& RecordCache::Find(const Codebook& codebook, Baseline baseline) {
  const Key key{baseline.lead > 0 ? &codebook : nullptr, baseline};
  if (const auto found = std::ranges::find(keys_, key); found != keys_.end())
    return tables_[found - keys_.begin()];
  if (keys_.size() == kMaxTables) Clear();
  keys_.push_back(key);
  tables_.resize(std::max(tables_.size(), keys_.size()));

  Table& table = tables_[keys_.size() - 1];
  const auto [lead, span] = key.baseline;
  table.codes = lead > 0 ? key.codebook->For(level_, lead) : std::span<const PrefixCode>();
  table.ratio = Prediction::RatioOf(key.baseline);
  table.base = lead > 0 ? coded_->history.Find(sample_->frame - lead) : nullptr;
  table.older = span > 0 ? coded_->history.Find(sample_->frame - lead - span) : nullptr;
  table.records.assign(coded_->frame->SlotCount(), 0);
  table.coded = 0;
  return table;
}

void RecordCache::Clear() {
  keys_.clear();
  long_records_.assign(2, 0);
}

// Coding on demand jumps about in memory, so all that these members lack is asked for at once. It still costs
// several times as much as coding in slot order, so a table that proves popular is finished in one sweep.
void RecordCache::Fill(Table& table, std::span<const Slot> members) {
  uncoded_.resize(std::max(uncoded_.size(), members.size()));
  size_t count = 0;
  for (const Slot slot : members) {
    uncoded_[count] = slot;
    count += table.records[slot] == 0 ? 1 : 0;
  }
  const auto code = [&](Slot slot) {
    return table.base != nullptr ? CodeDelta(table, slot) : CodeAbsolute(slot);
  };
  for (size_t i = 0; i < count + kLookAhead; ++i) {
    if (i < count) PrefetchSources(table, uncoded_[i]);
    if (i >= kLookAhead) table.records[uncoded_[i - kLookAhead]] = code(uncoded_[i - kLookAhead]);
  }
  table.coded += count;
  if (table.coded < table.records.size() / kPopularShare) return;
  const Sample* const base = table.base != nullptr ? table.base : sample_;
  const Sample& oldest = table.older != nullptr ? *table.older : *base;
  for (size_t slot = 0; slot < table.records.size(); ++slot) {
    if (table.records[slot] == 0 && sample_->Holds(slot) && oldest.Holds(slot))
      table.records[slot] = code(static_cast<Slot>(slot));
  }
}

void RecordCache::PrefetchSources(const Table& table, Slot slot) const {
  Prefetch(&sample_->columns.occupants[slot]);
  Prefetch(&sample_->columns.words_changed[slot]);
  for (const Sample* sample : {sample_, table.base, table.older}) {
    if (sample != nullptr) Prefetch(&sample->poses[level_][slot]);
  }
}

uint32_t RecordCache::CodeAbsolute(Slot slot) {
  const Occupant& occupant = sample_->columns.occupants[slot];
  const auto words = std::span(words_).first(game_.Type(occupant.type).layout.word_count[level_]);
  sample_->columns.CopyWords(slot, words);
  scratch_.Clear();
  scratch_.Put(slot, SlotBits());
  WriteAbsolute(scratch_, game_, level_,
                {occupant.type, IncarnationOf(occupant.generation), sample_->poses[level_][slot]}, words);
  return Keep(false, false);
}

[[gnu::flatten]] uint32_t RecordCache::CodeDelta(const Table& table, Slot slot) {
  const QuantisedPose& pose = sample_->poses[level_][slot];
  const QuantisedPose& base = table.base->poses[level_][slot];
  const Prediction prediction(base, table.older != nullptr ? &table.older->poses[level_][slot] : nullptr,
                              table.ratio,
                              game_.Type(sample_->columns.occupants[slot].type).precision[level_]);
  const bool has_same_words = sample_->columns.words_changed[slot] <= table.base->frame;
  if (prediction.IsResting() && pose == base && has_same_words) return ShortRecord::Pack(0, 0);

  const PrefixCode& code = table.codes[prediction.Context()];
  const Residual residual = prediction.MissOf(pose);
  if (has_same_words && !prediction.IsResting()) {
    const auto [bits, count] = PackResidual(code, residual);
    if (count > 0 && count <= ShortRecord::kMaxBits) return ShortRecord::Pack(bits, count);
  }
  return CodeAnyDelta(table, slot, code, residual, prediction.IsResting());
}

[[gnu::noinline]] uint32_t RecordCache::CodeAnyDelta(const Table& table, Slot slot, const PrefixCode& code,
                                                     Residual residual, bool was_resting) {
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
  WriteResidual(scratch_, code, residual);
  if (residual.words_changed) WriteWordChanges(scratch_, type, base_words, words);
  return Keep(was_resting, true);
}

// What has been written to scratch_. The last word is always spare, so that any record can be read eight
// bytes at a time.
uint32_t RecordCache::Keep(bool wakes, bool is_delta) {
  const size_t bit_count = scratch_.BitCount();
  if (is_delta && bit_count <= ShortRecord::kMaxBits)
    return ShortRecord::Pack(BitReader(scratch_.Written()).Peek(static_cast<int>(bit_count)),
                             static_cast<int>(bit_count), wakes);
  const size_t place = long_records_.size() - 1;
  long_records_.resize(place + (LongRecord::kBytes + scratch_.ByteCount() + 7) / 8 + 1);
  auto* bytes = reinterpret_cast<uint8_t*>(&long_records_[place]);
  LongRecord{bit_count, wakes}.PutAt(bytes);
  std::ranges::copy(scratch_.Written(), bytes + LongRecord::kBytes);
  return static_cast<uint32_t>(place << ShortRecord::kShift);
}

}  // namespace throng
