#include "server/replication/record_cache.h"

#include <algorithm>

#include "common/prefetch.h"

namespace throng {
namespace {

constexpr size_t kMaxPrefetched = 64;

}  // namespace

void RecordCache::BeginFrame(const CodedFrame& coded) {
  coded_ = &coded;
  coder_.BeginFrame(*coded.history.Find(coded.frame->number));
  if (!keys_.empty()) popular_.clear();
  for (size_t i = 0; i < keys_.size(); ++i) {
    if (tables_[i].asked >= tables_[i].records.size()) popular_.push_back(keys_[i]);
  }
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
      coder_.PrefetchLong(table.records[slot]);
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
    const Slot slot = members[writer.Next()];
    if (table.records[slot] == 0) Fill(table, members.first(end).subspan(writer.Next()));
    if (ShortRecord::Is(table.records[slot])) {
      writer.AddRun(members.first(end).subspan(writer.Next()), table.records);
    } else {
      const auto [bits, wakes] = coder_.Find(table.records[slot]);
      writer.Add(bits, wakes);
    }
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
  table.codes = lead > 0 ? key.codebook->For(level_, lead) : std::span<const PrefixCode>();
  table.ratio = Prediction::RatioOf(key.baseline);
  table.base = lead > 0 ? coded_->history.Find(coded_->frame->number - lead) : nullptr;
  table.older = span > 0 ? coded_->history.Find(coded_->frame->number - lead - span) : nullptr;
  table.records.assign(coded_->frame->SlotCount(), 0);
  table.asked = 0;
  if (std::ranges::count(popular_, key) > 0) coder_.Sweep(table);
  return table;
}

void RecordCache::Clear() {
  keys_.clear();
  coder_.ForgetLong();
}

// That may happen many times in a frame, so nothing more is swept on the last frame's word.
void RecordCache::StartAfresh() {
  popular_.clear();
  Clear();
}

// All that these members lack is coded at once. A table that proves popular is finished in one sweep, and on
// the next frame is begun with one.
void RecordCache::Fill(Table& table, std::span<const Slot> members) {
  if (table.asked >= table.records.size()) return coder_.Sweep(table);
  uncoded_.resize(std::max(uncoded_.size(), members.size()));
  size_t count = 0;
  for (const Slot slot : members) {
    uncoded_[count] = slot;
    count += table.records[slot] == 0 ? 1 : 0;
  }
  coder_.Code(table, std::span(uncoded_).first(count));
}

}  // namespace throng
