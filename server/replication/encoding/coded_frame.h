// A Frame with everything that is worked out once for all clients. It is immutable, and shards share it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "protocol/background/slice.h"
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

// The last states of a slice, which are its links. They count from 0.
struct SliceChain {
  static constexpr int kKeptLinks = 2 << kMaxSlowness;

  int64_t newest = -1;
  std::array<std::shared_ptr<const SliceContents>, kKeptLinks> ring;

  int64_t Oldest() const { return std::max<int64_t>(newest - kKeptLinks + 1, 0); }
  const std::shared_ptr<const SliceContents>& operator[](int64_t link) const {
    return ring[link % kKeptLinks];
  }
};

// Null for a slice that has had no round yet.
using SliceChains = std::vector<std::shared_ptr<const SliceChain>>;

// Codes or odds, with the message that brings them to a client.
template <class Book>
struct SharedBook {
  Book book;
  StreamMessage message;
};
// What sending one costs, beyond its own bits.
inline constexpr double kBitsAroundBook = 800;

using SharedCodebook = SharedBook<Codebook>;
using SharedOdds = SharedBook<MotionOdds>;

// The older a baseline, the larger the residuals, so each range of leads has codes of its own.
inline constexpr std::array kLongestLeadOfClass{2, 5, 10, 20, kHistoryFrames - 1};

constexpr size_t ClassOfLead(int lead) {
  size_t lead_class = 0;
  for (const int longest : kLongestLeadOfClass) lead_class += lead > longest ? 1 : 0;
  return lead_class;
}

template <class T>
using PerLeadClass = std::array<T, kLongestLeadOfClass.size()>;

// How far before its baseline a snapshot looks for velocity.
using VelocitySpans = PerLeadClass<uint8_t>;

// Each is null until there is traffic to learn from.
using Codebooks = PerLevel<PerLeadClass<std::shared_ptr<const SharedCodebook>>>;

struct CodedFrame {
  std::shared_ptr<const Frame> frame;
  Instant epoch;  // when the server clock read zero
  ViewSettings settings;
  SampleHistory history;
  SliceChains slices;
  PerLevel<VelocitySpans> spans;
  Codebooks codebooks;
};

}  // namespace throng
