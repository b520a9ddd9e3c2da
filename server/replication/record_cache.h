// One level's records for the current frame. Each actor is coded at most once for each baseline that a
// client of this shard uses.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "protocol/snapshot_codec.h"
#include "server/replication/coded_frame.h"

namespace throng {

class RecordCache {
 public:
  RecordCache(const GameDefinition& game, Level level) : game_(game), level_(level) {}

  // The frame must outlive the calls that follow.
  void BeginFrame(const CodedFrame& coded);

  // With which a joiner's record begins.
  int SlotBits() const { return BitWidth(sample_->poses[level_].size() | 1); }

  // Few members lack a velocity or a baseline, so their records are seldom in the processor's cache.
  void PrefetchRecords(const Codebook& codebook, Baseline baseline, std::span<const Slot> members);

  // Adds the records of the next members, up to `end`, while the part has room. They are absolute without a
  // baseline.
  void Write(const Codebook& codebook, Baseline baseline, std::span<const Slot> members, size_t end,
             SnapshotWriter& writer);

 private:
  // Clients rarely use more than a dozen baselines. Beyond this many, the cache starts afresh.
  static constexpr size_t kMaxTables = 96;

  struct Key {
    const Codebook* codebook = nullptr;
    Baseline baseline;

    bool operator==(const Key&) const = default;
  };

  struct Table {
    std::span<const PrefixCode> codes;
    int64_t ratio = 0;
    const Sample* base = nullptr;
    const Sample* older = nullptr;
    // By slot. A record is 0 until it is coded. Then it is a ShortRecord, or else a place in long_records_.
    std::vector<uint32_t> records;
    size_t coded = 0;
  };

  Table& Find(const Codebook& codebook, Baseline baseline);
  void Clear();
  void Fill(Table& table, std::span<const Slot> members);
  void PrefetchSources(const Table& table, Slot slot) const;
  uint32_t CodeAbsolute(Slot slot);
  uint32_t CodeDelta(const Table& table, Slot slot);
  uint32_t CodeAnyDelta(const Table& table, Slot slot, const PrefixCode& code, Residual residual,
                        bool was_resting);
  uint32_t Keep(bool wakes, bool is_delta);

  const GameDefinition& game_;
  Level level_;
  const CodedFrame* coded_ = nullptr;
  const Sample* sample_ = nullptr;
  std::vector<Key> keys_;  // of the tables in use
  std::vector<Table> tables_;
  std::vector<uint64_t> long_records_;
  std::vector<Slot> uncoded_;
  BitWriter scratch_;
  std::array<Word, kMaxWords> words_{};
  std::array<Word, kMaxWords> base_words_{};
};

}  // namespace throng
