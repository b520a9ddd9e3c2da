// The body of a foreground or midground snapshot: who is in the level, and the state of each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "protocol/coding/bit_counts.h"
#include "protocol/snapshots/actor_state.h"
#include "protocol/snapshots/codebook.h"
#include "protocol/snapshots/encoded_record.h"
#include "protocol/snapshots/pose_delta.h"

namespace throng {

// A level's members are in the order in which they joined it. A snapshot too large for a datagram is cut into
// parts by those places, and each part decodes alone. The last part ends at kMaxActors.
struct MemberRange {
  uint16_t first = 0;
  uint16_t end = kMaxActors;

  bool operator==(const MemberRange&) const = default;
};

// So many of the baseline's members have left from just before this place.
struct Departure {
  uint16_t place = 0;
  uint16_t count = 0;
};

// How a snapshot's members follow from its baseline's. Each count includes the one before.
struct MemberCounts {
  size_t veterans = 0;  // who were in the older snapshot too
  size_t kept = 0;      // who were in the baseline
  size_t members = 0;
  std::span<const Departure> departures;
  int slot_bits = 1;  // with which a joiner's record begins
};

// Takes each member's record in turn.
class SnapshotWriter {
 public:
  struct Part {
    MemberRange range;
    Bytes body;  // lasts until the next part is finished
  };

  SnapshotWriter(const GameTypes& game, size_t capacity_bytes);

  void Begin(const MemberCounts& counts);

  // The place of the member whose record comes next, and whether it belongs in this part.
  size_t Next() const { return next_; }
  bool HasRoom() const { return next_ < limit_ && wakes_.ByteCount() + records_.ByteCount() < room_; }

  // Adds those of these members while there is room and `records[slot]` is coded.
  void Add(std::span<const Slot> slots, const EncodedRecord* records, const EncodedRecord::Piece* pieces);

  // Whether the snapshot says only that everyone stayed, at rest.
  bool IsQuiet() const {
    return first_ == 0 && next_ == counts_.members && counts_.departures.empty() && records_.BitCount() == 0;
  }

  // And begins the next.
  Part FinishPart();

 private:
  void BeginPart();
  void NoteWake(size_t place);

  size_t capacity_;
  size_t soft_limit_;
  MemberCounts counts_;  // whose departures are those of this part and the later ones
  size_t departed_ = 0;  // in earlier parts
  size_t next_ = 0;

  // Of this part.
  size_t first_ = 0;
  size_t limit_ = 0;
  size_t room_ = 0;
  size_t after_wake_ = 0;
  uint32_t wake_count_ = 0;
  BitWriter wakes_;
  BitWriter records_;
  BitWriter body_;
};

// A level as a client decoded it for one frame, or one part of that.
struct Snapshot {
  struct Member {
    Slot slot = 0;
    ActorState state;
  };

  size_t stride = 0;  // words kept for each member
  std::vector<Member> members;
  std::vector<Word> words;

  Words WordsOf(size_t member) const { return Words(words).subspan(member * stride, stride); }
};

struct SnapshotContext {
  const GameTypes& game;
  const Codebook& codebook;
  Level level;
  Baseline baseline;
  const Snapshot& base;   // empty without a baseline
  const Snapshot& older;  // empty without a span
  FrameNumber frame;
};

// Decodes one part into `out`. Returns false if it is malformed.
bool ReadSnapshot(Bytes body, MemberRange range, const SnapshotContext& context, Snapshot& out,
                  BitCounts& counts);

}  // namespace throng
