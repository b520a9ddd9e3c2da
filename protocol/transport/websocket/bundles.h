// Throng's channels over one WebSocket. Each WebSocket message is a bundle:
//   u16  how many bundles with records have arrived from the other side; it wraps
//   any number of records, each of: u8 channel, u16 size, that many bytes
// Numbers have their lowest byte first.
//
// TCP delivers late instead of losing. So while the other side is behind with its count, all but the reliable
// messages are dropped here. That holds through a proxy's buffers and a browser's, which no socket option
// sees.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "protocol/transport/transport.h"

namespace throng {

inline constexpr size_t kMaxBundleBytes = size_t{32} << 10;

struct BundleRecord {
  Channel channel{};
  Bytes bytes;
};

class Bundles {
 public:
  // A bundle is late once it has been out for this much longer than a round trip. A client may update only
  // ten times a second.
  static constexpr Duration kMaxQueueDelay = std::chrono::milliseconds(250);
  // From this much on there may be a queue. No more is then let out than the link has lately carried in a
  // round trip and kWindowDelay, so that a narrow link loses evenly, as it would over UDP.
  static constexpr Duration kJitter = std::chrono::milliseconds(50);
  static constexpr Duration kWindowDelay = std::chrono::milliseconds(150);
  // A count waits this long for a record to go with.
  static constexpr Duration kCountDelay = std::chrono::milliseconds(30);
  // While messages are dropped, a bare count goes out this often. A hidden tab runs only when something
  // arrives, and without it each side would wait for the other.
  static constexpr Duration kWakeInterval = std::chrono::milliseconds(100);
  // One who leaves more bundles than this uncounted is too slow.
  static constexpr size_t kMaxUncounted = 8192;

  void Add(Channel channel, Bytes bytes, Instant now);
  // What is to be written now.
  std::vector<std::vector<uint8_t>> Take(Instant now);

  // Nothing if it is malformed. The records point into the bundle.
  std::optional<std::vector<BundleRecord>> Read(Bytes bundle, Instant now);

  bool IsHopeless() const { return uncounted_.size() > kMaxUncounted; }

 private:
  struct Sent {
    Instant at;  // or when it was counted
    size_t bytes = 0;
  };

  bool IsBehind(Instant now);
  bool NoteCount(uint16_t count, Instant now);

  std::vector<std::vector<uint8_t>> waiting_;
  std::deque<Sent> uncounted_;
  std::deque<Sent> lately_counted_;
  size_t uncounted_bytes_ = 0;
  size_t lately_counted_bytes_ = 0;
  uint16_t counted_ = 0;
  Instant last_written_;

  // The least of this period and the last. A stall leaves it as it was, and a longer path shows within two.
  Duration round_trip_ = std::chrono::seconds(1);
  Duration least_of_period_ = round_trip_;
  Instant period_end_;

  uint16_t arrived_ = 0;
  std::optional<Instant> owes_count_since_;
};

}  // namespace throng
