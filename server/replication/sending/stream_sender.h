// One client's reliable stream. ENet's own queue has no bound, so messages wait and are counted here.
#pragma once

#include <cstdint>
#include <deque>

#include "server/replication/encoding/coded_frame.h"
#include "server/replication/sending/client_output.h"
#include "server/replication/sending/kept_messages.h"

namespace throng {

class StreamSender {
 public:
  // A client that falls further behind than either of these is too slow to keep. Until it has first caught
  // up, though, the time counts from when it last took anything.
  static constexpr size_t kMaxBacklogBytes = size_t{4} << 20;
  static constexpr int kMaxLagFrames = 20 * kFramesPerSecond;

  // The first message has the position `now`, and comes after that many bytes.
  explicit StreamSender(FrameNumber now, uint64_t bytes_before = 0);

  // Returns the message's position.
  int64_t Push(StreamMessage message, FrameNumber now, bool is_kept = false);
  // For a stream whose connection is lost: adds the kept messages that the client may not have, and lets go
  // of all.
  void Abandon(KeptMessages& kept);

  // `bytes` is how much of the whole stream the client has, by its low bits.
  void Acknowledge(uint32_t bytes, FrameNumber now);
  void Send(FrameNumber now, const ClientOutput& output);

  // The position of the last message that the client has whole.
  int64_t Acknowledged() const { return acknowledged_; }
  int64_t Pushed() const { return acknowledged_ + std::ssize(backlog_); }
  bool HasSentAll() const { return sent_bytes_ == pushed_bytes_; }

  bool HasDeliveredAll() const { return acknowledged_bytes_ == pushed_bytes_; }

  bool IsBehind(FrameNumber now) const {
    return !HasDeliveredAll() && now - backlog_.front().pushed_on > kMaxLagFrames;
  }
  bool IsStuck(FrameNumber now) const {
    return sent_bytes_ != acknowledged_bytes_ && now - progressed_on_ > kMaxLagFrames;
  }
  bool IsHopeless(FrameNumber now) const {
    return pushed_bytes_ - acknowledged_bytes_ > kMaxBacklogBytes ||
           (has_caught_up_ ? IsBehind(now) : IsStuck(now));
  }

 private:
  struct Entry {
    StreamMessage message;
    FrameNumber pushed_on;
    uint64_t end = 0;  // in the stream's bytes
    bool is_kept = false;
  };

  void FillChunk(std::vector<uint8_t>& chunk);

  uint64_t acknowledged_bytes_;
  uint64_t sent_bytes_;
  uint64_t pushed_bytes_;
  int64_t acknowledged_;
  FrameNumber progressed_on_;
  bool has_caught_up_ = false;
  uint32_t kept_delivered_ = 0;
  FrameNumber opened_;
  std::deque<Entry> backlog_;  // all after acknowledged_, of which the first in_flight_ were sent whole
  size_t in_flight_ = 0;
};

// No state is sent while the stream is behind. So state that names a slot's later occupant cannot be taken
// for one whose destroy is still in the stream.
static_assert(StreamSender::kMaxLagFrames + kHistoryFrames < ((1 << kIncarnationBits) - 2) * kSlotRestFrames);

}  // namespace throng
