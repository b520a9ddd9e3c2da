// Decodes one near level's snapshots, and keeps those that the server may use as baselines.
#pragma once

#include <cstdint>
#include <vector>

#include "client/replica/received_books.h"
#include "protocol/messages/unreliable_messages.h"

namespace throng {

class SnapshotReceiver {
 public:
  struct Entry {
    FrameNumber frame{-1};
    int64_t needs = 0;
    bool complete = false;
    Snapshot whole;
    std::vector<std::pair<MemberRange, Snapshot>> parts;  // until it is complete
  };

  struct Outcome {
    bool malformed = false;
    const Snapshot* decoded =
        nullptr;  // null for a repeat, or one that came too late; lasts until the next call
  };

  SnapshotReceiver(const GameTypes& game, Level level, bool decode, BitCounts& counts)
      : game_(game), level_(level), decode_(decode), counts_(counts), codebooks_(decode) {}

  // Returns false if it is malformed.
  bool AddCodebook(Bytes codes) { return codebooks_.Add(codes); }
  bool HasCodebook(uint8_t number) const { return codebooks_.Has(number); }

  // Of a message whose codebook it has.
  Outcome Receive(const message::Snapshot& message, FrameNumber frame, int64_t needs);

  // The newest complete snapshot that needs no more of the stream than this, or null.
  const Entry* Newest(int64_t stream_position) const;

  Acks GetAcks() const { return acks_; }
  uint64_t CompleteCount() const { return complete_count_; }

 private:
  const Entry& EntryFor(FrameNumber frame) const {
    return ring_[static_cast<size_t>(frame.value) % kHistoryFrames];
  }
  const Snapshot* BaselineOn(FrameNumber frame, bool wanted) const;
  bool AddPart(Entry& entry, MemberRange range);

  const GameTypes& game_;
  Level level_;
  bool decode_;
  BitCounts& counts_;
  ReceivedBooks<Codebook> codebooks_;
  std::vector<Entry> ring_ = std::vector<Entry>(kHistoryFrames);
  Snapshot none_;
  Snapshot scratch_;
  FrameNumber newest_{-1};  // complete
  Acks acks_;
  uint64_t complete_count_ = 0;
};

}  // namespace throng
