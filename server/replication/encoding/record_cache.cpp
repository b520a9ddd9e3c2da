#include "server/replication/encoding/record_cache.h"

#include <algorithm>

#include "common/base/prefetch.h"

namespace throng {
namespace {

constexpr size_t kMaxPrefetched = 64;

// In blocks, which become vector code.
void Blank(std::vector<EncodedRecord>& records, size_t count) {
  constexpr size_t kBlock = 16;
  records.resize(count);
  EncodedRecord* next = records.data();
  for (size_t blocks = count / kBlock; blocks > 0; --blocks)
    next = std::fill_n(next, kBlock, EncodedRecord{});
  std::fill_n(next, count % kBlock, EncodedRecord{});
}

}  // namespace

void RecordCache::BeginFrame(const CodedFrame& coded) {
  coded_ = &coded;
  coder_.BeginFrame(*coded.history.Find(coded.frame->number));
  joiners_.BeginFrame(coded.frame->number, coded.frame->SlotCount());
  if (!keys_.empty()) demands_.clear();
  for (size_t i = 0; i < keys_.size(); ++i) demands_.push_back({keys_[i], tables_[i].asked});
  Clear();
}

void RecordCache::PrefetchRecords(const Codebook& codebook, Baseline baseline,
                                  std::span<const Slot> members) {
  if (members.empty()) return;
  const Table& table = Find(codebook, baseline);
  for (const Slot slot : members.first(std::min(members.size(), kMaxPrefetched))) {
    if (table.base != nullptr) {
      Prefetch(&table.records[slot]);
    } else if (table.records[slot].IsCoded() && table.records[slot].IsLong()) {
      Prefetch(coder_.Pieces() + table.records[slot].FirstPiece(), 1);
    }
  }
}

void RecordCache::Write(const Codebook& codebook, Baseline baseline, std::span<const Slot> members,
                        size_t end, SnapshotWriter& writer) {
  if (writer.Next() >= end || !writer.HasRoom()) return;
  if (coder_.IsFull()) StartAfresh();
  Table& table = Find(codebook, baseline);
  const size_t first = writer.Next();
  do {
    const std::span left = members.first(end).subspan(writer.Next());
    if (!table.records[left.front()].IsCoded()) Fill(table, left);
    writer.Add(left, table.records.data(), coder_.Pieces());
  } while (writer.Next() < end && writer.HasRoom());
  table.asked += writer.Next() - first;
}

RecordCache::Table& RecordCache::Find(const Codebook& codebook, Baseline baseline) {
  const Key key{baseline.lead > 0 ? &codebook : nullptr, baseline};
  if (const auto found = std::ranges::find(keys_, key); found != keys_.end())
    return tables_[found - keys_.begin()];
  if (keys_.size() == kMaxTables) StartAfresh();
  keys_.push_back(key);
  tables_.resize(std::max(tables_.size(), keys_.size()));

  Table& table = tables_[keys_.size() - 1];
  const auto [lead, span] = key.baseline;
  table.codes = lead > 0 ? key.codebook->codes : std::span<const PrefixCode>();
  table.ratio = Prediction::RatioOf(key.baseline);
  table.base = lead > 0 ? coded_->history.Find(coded_->frame->number - lead) : nullptr;
  table.older = span > 0 ? coded_->history.Find(coded_->frame->number - lead - span) : nullptr;
  Blank(table.records, coded_->frame->SlotCount());
  table.asked = 0;
  CodeAhead(table, key);
  return table;
}

// By how much was asked of this table on the last frame. One view lacks only a few records at a time, which
// is a poor use of vectors. Those without a velocity are of the actors that joined just before the baseline.
void RecordCache::CodeAhead(Table& table, const Key& key) {
  const auto demand = std::ranges::find(demands_, key, &Demand::key);
  if (demand == demands_.end()) return;
  if (demand->asked >= table.records.size()) return coder_.Sweep(table);
  if (table.base == nullptr || table.older != nullptr || demand->asked < PredictionBatch::kCapacity) return;
  joiners_.List(table.base->frame - coded_->spans[level_][ClassOfLead(key.baseline.lead)], table.base->frame,
                uncoded_);
  if (2 * demand->asked >= uncoded_.size()) coder_.Code(table, uncoded_);
}

void RecordCache::Clear() {
  keys_.clear();
  coder_.ForgetLong();
}

// That may happen many times in a frame, so nothing more is coded on the last frame's word.
void RecordCache::StartAfresh() {
  demands_.clear();
  Clear();
}

// All that these members lack is coded at once. A table that proves popular is finished in one sweep.
void RecordCache::Fill(Table& table, std::span<const Slot> members) {
  if (table.asked >= table.records.size()) return coder_.Sweep(table);
  uncoded_.resize(std::max(uncoded_.size(), members.size()));
  size_t count = 0;
  for (const Slot slot : members) {
    uncoded_[count] = slot;
    count += table.records[slot].IsCoded() ? 0 : 1;
  }
  coder_.Code(table, std::span(uncoded_).first(count));
}

}  // namespace throng
