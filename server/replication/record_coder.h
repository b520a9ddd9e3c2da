// Codes one level's records of the current frame into tables, and keeps those that are too long for one.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "protocol/prediction_batch.h"
#include "protocol/snapshot_codec.h"
#include "server/replication/coded_frame.h"

namespace throng {

// The records against one baseline. Without a base they are absolute.
struct RecordTable {
  std::span<const PrefixCode> codes;
  int32_t ratio = 0;
  const Sample* base = nullptr;
  const Sample* older = nullptr;
  // By slot. A record is 0 until it is coded. Then it is a ShortRecord, or else names a long one.
  std::vector<uint32_t> records;
};

class RecordCoder {
 public:
  struct Long {
    BitString bits;
    bool wakes = false;
  };

  RecordCoder(const GameDefinition& game, Level level) : game_(game), level_(level) {}

  // The sample must outlive the calls that follow.
  void BeginFrame(const Sample& sample);

  // With which a joiner's record begins.
  int SlotBits() const { return BitWidth(sample_->poses[level_].size() | 1); }

  // Chosen slots jump about in memory, and cost twice as much each as a sweep of all of them.
  void Code(RecordTable& table, std::span<const Slot> slots);
  void Sweep(RecordTable& table);

  Long Find(uint32_t record) const;
  void PrefetchLong(uint32_t record) const;

  // Until it is full, there is room for one more table of the longest records.
  bool IsFull() const { return long_records_.size() > kMaxLongWords; }
  void ForgetLong() { long_records_.assign(2, 0); }

 private:
  // A place must fit the bits that a ShortRecord leaves free.
  static constexpr size_t kMaxLongWords = size_t{1} << 24;

  // The end of an absolute record. It outlives the frame, since reading each word's column misses the cache.
  struct CodedWords {
    uint64_t bits : kMaxBitsAtOnce = 0;
    uint64_t count : 8 = 0;  // 0 if there are too many
    FrameNumber frame{-1};
  };

  void PrefetchSources(const RecordTable& table, Slot slot) const;
  uint32_t CodeAbsolute(Slot slot);
  void WriteWords(Slot slot, const ActorType& type);
  void CodeDeltas(RecordTable& table, std::span<const Slot> slots);
  void CodeRun(RecordTable& table, size_t first, size_t count);
  void FinishBatch(RecordTable& table, size_t count, uint64_t words_changed, const auto& slot_of);
  uint32_t CodeAnyDelta(const RecordTable& table, Slot slot, size_t lane);
  uint32_t Keep(bool wakes, bool is_delta);

  const GameDefinition& game_;
  Level level_;
  const Sample* sample_ = nullptr;
  std::vector<uint64_t> long_records_;
  std::vector<CodedWords> coded_words_;  // by slot
  PredictionBatch batch_;
  BitWriter scratch_;
  std::array<Word, kMaxWords> words_{};
  std::array<Word, kMaxWords> base_words_{};
};

}  // namespace throng
