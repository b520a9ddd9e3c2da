// A Frame with everything that is worked out once for all clients. It is immutable, and shards share it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "protocol/background/slice_piece.h"
#include "protocol/messages/stream_messages.h"
#include "protocol/snapshots/codebook.h"
#include "server/frame/frame.h"
#include "server/replication/encoding/sample.h"

namespace throng {

// An encoded reliable message, shared by all the streams that carry it.
using StreamMessage = std::shared_ptr<const std::vector<uint8_t>>;

inline StreamMessage Share(const ServerMessage& message, uint32_t serial = 0) {
  return std::make_shared<const std::vector<uint8_t>>(EncodeServerMessage(message, serial));
}

// The settings that apply to every view, and may change on any frame.
struct ViewSettings {
  int foreground_cap = 0;
  int midground_cap = 0;
  int max_kbit_per_second = 0;

  // The bounds on what a client may ask for.
  int max_foreground_cap = 0;
  int max_midground_cap = 0;
  int max_priorities = 0;
  int max_origins = 0;

  bool operator==(const ViewSettings&) const = default;
};

// One update of a slice, coded both ways.
struct SliceLink {
  std::vector<uint8_t> delta;
  std::vector<uint8_t> keyframe;
  FrameNumber frame;
};

// The last links of a slice. They count from the frame on which the slice began.
struct SliceChain {
  int64_t oldest = 0;
  int64_t newest = 0;
  std::array<std::shared_ptr<const SliceLink>, kSliceRingLinks> ring;

  const SliceLink& operator[](int64_t link) const { return *ring[link % kSliceRingLinks]; }

  // For a link that has left the ring, the latest that it can have been.
  FrameNumber FrameOf(int64_t link) const {
    return (*this)[std::max(link, oldest)].frame -
           std::max<int64_t>(oldest - link, 0) * kFramesPerUpdate.background;
  }
};

// Null for a slice that has had no round yet.
using SliceChains = std::vector<std::shared_ptr<const SliceChain>>;

struct SharedCodebook {
  Codebook book;
  StreamMessage message;
};

// How far before its baseline a snapshot looks for velocity, by the class of its lead.
using VelocitySpans = std::array<uint8_t, kLongestLeadOfClass.size()>;

struct CodedFrame {
  std::shared_ptr<const Frame> frame;
  Instant epoch;  // when the server clock read zero
  ViewSettings settings;
  SampleHistory history;
  SliceChains slices;
  PerLevel<VelocitySpans> spans;
  std::shared_ptr<const SharedCodebook> codebook;  // null until there is traffic to learn from
};

}  // namespace throng
