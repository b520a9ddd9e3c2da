// The body of a foreground or midground snapshot: who is in the level, and the state of each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "protocol/actor_state.h"
#include "protocol/codebook.h"
#include "protocol/pose_delta.h"

namespace throng {

// A snapshot too large for a datagram is cut into parts by slot. Each part decodes alone.
struct SlotRange {
  Slot first = 0;
  Slot end = kMaxActors;

  bool operator==(const SlotRange&) const = default;
};

struct BitString {
  Bytes bytes;
  size_t bit_count = 0;
};

// A record of at most kMaxBitsAtOnce, packed with its length so that a gather is one load and one store.
// With the marker bit clear, the other bits are free for the cache that holds it.
struct ShortRecord {
  static constexpr uint64_t kMarker = 0x80;

  static constexpr uint64_t Pack(uint64_t bits, size_t count) { return bits << 8 | kMarker | count; }
  static constexpr bool Is(uint64_t packed) { return (packed & kMarker) != 0; }
  static constexpr uint64_t Bits(uint64_t packed) { return packed >> 8; }
  static constexpr unsigned Count(uint64_t packed) { return static_cast<unsigned>(packed & (kMarker - 1)); }
};

// Builds one part. Call it for each actor that is in the baseline or in the new snapshot, in slot order.
class SnapshotWriter {
 public:
  SnapshotWriter(const GameDefinition& game, size_t capacity_bytes);

  void Begin(Slot first);

  // Whether the next actor might not fit.
  bool IsFull() const { return edits_.ByteCount() + records_.ByteCount() >= soft_limit_; }

  // Whether the part says only that everyone stayed, at rest.
  bool IsQuiet() const { return edits_.BitCount() == 0 && records_.BitCount() == 0; }

  // Keeps members while `records[slot]` is a ShortRecord and the part has room. Returns how many.
  size_t KeepRun(std::span<const Slot> slots, std::span<const uint64_t> records);

  void Keep(Slot slot, BitString delta);
  void Wake(Slot slot, BitString delta);  // a member that was resting, and changed
  void Join(Slot slot, BitString absolute);
  void Leave(Slot slot);

  Bytes Finish();

 private:
  size_t soft_limit_;
  BitWriter edits_;
  BitWriter records_;
  uint32_t kept_ = 0;       // since the last edit
  uint32_t next_slot_ = 0;  // after the last actor passed
};

// A level as a client decoded it for one frame, or one part of that.
struct Snapshot {
  struct Member {
    Slot slot = 0;
    ActorState state;
  };

  size_t stride = 0;            // words kept for each member
  std::vector<Member> members;  // in slot order
  std::vector<Word> words;

  Words WordsOf(size_t member) const { return Words(words).subspan(member * stride, stride); }
  size_t LowerBound(Slot slot) const;
};

struct SnapshotContext {
  const GameDefinition& game;
  const Codebook& codebook;
  Level level;
  Baseline baseline;
  const Snapshot& base;   // empty without a baseline
  const Snapshot& older;  // empty without a span
};

// Decodes one part into `out`. Returns false if it is malformed.
bool ReadSnapshot(Bytes body, SlotRange range, const SnapshotContext& context, Snapshot& out);

}  // namespace throng
