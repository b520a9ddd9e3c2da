// One level's records for the current frame. Each actor is coded at most once for each baseline that a
// client of this shard uses.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "protocol/snapshot_codec.h"
#include "server/replication/coded_frame.h"

namespace throng {

class RecordCache {
 public:
  // The records for one codebook and baseline.
  class Table {
   public:
    // By slot. All that is not a ShortRecord goes through Write.
    std::span<const uint64_t> Records() const { return records_; }

   private:
    friend class RecordCache;

    const Codebook* codebook_ = nullptr;
    Baseline baseline_;
    Predictor predictor_{{}};
    const Sample* base_ = nullptr;
    const Sample* older_ = nullptr;
    std::vector<uint64_t> records_;
    std::vector<Slot> filled_;
  };

  // What one snapshot draws on, by what the client knows of a member.
  struct Tables {
    Table& absolute;
    Table& without_velocity;
    Table& with_velocity;
  };

  RecordCache(const GameDefinition& game, Level level) : game_(game), level_(level) {}

  // The frame must outlive the calls that follow.
  void BeginFrame(const CodedFrame& coded);

  // They last until the next call.
  Tables TablesFor(const Codebook& codebook, Baseline baseline);

  // Writes the slot's record, coding it if no one has needed it yet.
  void Write(Table& table, Slot slot, SnapshotWriter& writer);

 private:
  // Clients rarely use more than a dozen baselines. Beyond this many, the cache starts afresh.
  static constexpr size_t kMaxTables = 96;

  Table& Find(const Codebook* codebook, Baseline baseline);
  void Clear();
  void Fill(Table& table, Slot wanted);
  uint64_t Code(const Table& table, Slot slot);
  bool CodeDelta(const Table& table, Slot slot, const ActorType& type);

  const GameDefinition& game_;
  Level level_;
  const CodedFrame* coded_ = nullptr;
  const Sample* sample_ = nullptr;
  std::deque<Table> tables_;
  size_t tables_in_use_ = 0;
  BitWriter long_records_;
  std::array<Word, kMaxWords> words_{};
  std::array<Word, kMaxWords> base_words_{};
};

}  // namespace throng
