// One client's reliable stream. ENet's own queue has no bound, so messages wait and are counted here.
#pragma once

#include <cstdint>
#include <deque>

#include "server/replication/coded_frame.h"
#include "server/replication/outlet.h"

namespace throng {

class StreamSender {
 public:
  // A client that falls further behind than either of these is too slow to keep.
  static constexpr size_t kMaxBacklogBytes = size_t{4} << 20;
  static constexpr int kMaxLagFrames = 20 * kFramesPerSecond;

  static constexpr size_t kMaxBytesInFlight = size_t{64} << 10;

  // The first message has the position `now`.
  explicit StreamSender(FrameNumber now) : acknowledged_(now.value - 1) {}

  // Returns the message's position.
  int64_t Push(StreamMessage message, FrameNumber now);

  void Acknowledge(uint16_t position);
  void Send(const Outlet& outlet);

  int64_t Acknowledged() const { return acknowledged_; }
  bool IsHopeless(FrameNumber now) const {
    return backlog_bytes_ > kMaxBacklogBytes ||
           (!backlog_.empty() && now - backlog_.front().pushed_on > kMaxLagFrames);
  }

 private:
  struct Entry {
    StreamMessage message;
    FrameNumber pushed_on;
  };

  int64_t acknowledged_;
  std::deque<Entry> backlog_;  // all after acknowledged_, of which the first in_flight_ were sent
  size_t backlog_bytes_ = 0;
  size_t in_flight_ = 0;
  size_t in_flight_bytes_ = 0;
};

// State that names a slot's later occupant cannot be taken for one whose destroy is still in the stream.
static_assert(StreamSender::kMaxLagFrames + kHistoryFrames < ((1 << kIncarnationBits) - 2) * kSlotRestFrames);

}  // namespace throng
