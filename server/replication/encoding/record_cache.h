// One level's records for the current frame. There is a table of them for each baseline that a client of
// this shard uses.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "server/replication/encoding/recent_slots.h"
#include "server/replication/encoding/record_coder.h"

namespace throng {

class RecordCache {
 public:
  RecordCache(const GameTypes& game, Level level) : level_(level), coder_(game, level) {}

  // The frame must outlive the calls that follow.
  void BeginFrame(const CodedFrame& coded);

  // With which a joiner's record begins.
  int SlotBits() const { return coder_.SlotBits(); }

  // On this frame, these have joined the level of some view.
  void NoteJoiners(std::span<const Slot> slots) { joiners_.Add(slots); }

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

  struct Demand {
    Key key;
    size_t asked = 0;
  };

  struct Table : RecordTable {
    size_t asked = 0;  // how many records views have wanted of it
  };

  Table& Find(const Codebook& codebook, Baseline baseline);
  void CodeAhead(Table& table, const Key& key);
  void Clear();
  void StartAfresh();
  void Fill(Table& table, std::span<const Slot> members);

  Level level_;
  RecordCoder coder_;
  const CodedFrame* coded_ = nullptr;
  std::vector<Key> keys_;  // of the tables in use
  std::vector<Table> tables_;
  std::vector<Demand> demands_;  // on the last frame that had any tables
  RecentSlots joiners_;
  std::vector<Slot> uncoded_;
};

}  // namespace throng
