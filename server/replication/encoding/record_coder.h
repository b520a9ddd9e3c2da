// Codes one level's records of the current frame into tables, and keeps those that are too long for one.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "protocol/snapshots/prediction_batch.h"
#include "protocol/snapshots/snapshot_codec.h"
#include "server/replication/encoding/coded_frame.h"

namespace throng {

// The records against one baseline. Without a base they are absolute.
struct RecordTable {
  std::span<const PrefixCode> codes;
  int32_t ratio = 0;
  const Sample* base = nullptr;
  const Sample* older = nullptr;
  std::vector<EncodedRecord> records;  // by slot
};

class RecordCoder {
 public:
  RecordCoder(const GameTypes& game, Level level) : game_(game), level_(level) {}

  // The sample must outlive the calls that follow.
  void BeginFrame(const Sample& sample);

  // With which a joiner's record begins.
  int SlotBits() const { return BitWidth(sample_->poses[level_].size() | 1); }

  // Chosen slots jump about in memory, and cost twice as much each as a sweep of all of them.
  void Code(RecordTable& table, std::span<const Slot> slots);
  void Sweep(RecordTable& table);

  const EncodedRecord::Piece* Pieces() const { return pieces_.data(); }

  // Until it is full, there is room for one more table of the longest records.
  bool IsFull() const { return pieces_.size() > EncodedRecord::kMaxPieces / 4; }
  void ForgetLong() { pieces_.clear(); }

 private:
  // The end of an absolute record. It outlives the frame, since reading each word's column misses the cache.
  struct CodedWords {
    uint64_t bits : kMaxBitsAtOnce = 0;
    uint64_t count : 8 = 0;  // 0 if there are too many
    FrameNumber frame{-1};
  };

  void PrefetchAbsolute(Slot slot) const;
  EncodedRecord CodeAbsolute(Slot slot);
  void WriteWords(Slot slot, const ActorType& type);
  void CodeDeltas(RecordTable& table, std::span<const Slot> slots);
  void CodeRun(RecordTable& table, size_t first);
  void FinishBatch(RecordTable& table, size_t count, const uint8_t* words_ages, const auto& slot_of);
  EncodedRecord CodeAnyDelta(const RecordTable& table, Slot slot, size_t lane);

  const GameTypes& game_;
  Level level_;
  const Sample* sample_ = nullptr;
  std::vector<EncodedRecord::Piece> pieces_;  // of the long records
  std::vector<CodedWords> coded_words_;       // by slot
  PredictionBatch batch_;
  std::array<PrefixCode::Entry, PredictionBatch::kCapacity> heads_{};
  std::array<EncodedRecord, PredictionBatch::kCapacity> short_{};
  BitWriter scratch_;
  std::array<Word, kMaxWords> words_{};
  std::array<Word, kMaxWords> base_words_{};
};

}  // namespace throng
