// The message that brings a client up to date with the streamed properties of an actor entering its
// foreground. The usual one, for a client that has none of them, is coded once for all the shard's views.
#pragma once

#include <vector>

#include "server/replication/encoding/coded_frame.h"

namespace throng {

class ValueCache {
 public:
  explicit ValueCache(const GameTypes& game) : game_(game) {}

  // What changed after `known` and is for every viewer. Null if that is nothing.
  StreamMessage Since(const Frame& frame, Slot slot, FrameNumber known);
  // All that has been written to the properties that only these see.
  StreamMessage Private(const Frame& frame, Slot slot, VisibleTo viewers) const;

 private:
  // Two occupants of a slot never change on the same frame.
  struct Entry {
    FrameNumber changed;
    StreamMessage message;
  };

  void ForEachChange(const Frame& frame, Slot slot, FrameNumber known, VisibleTo viewers,
                     const auto& visit) const;
  StreamMessage Encode(const Frame& frame, Slot slot, FrameNumber known, VisibleTo viewers) const;

  const GameTypes& game_;
  std::vector<Entry> entries_;  // by slot
};

}  // namespace throng
