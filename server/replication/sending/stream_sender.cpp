#include "server/replication/sending/stream_sender.h"

#include <algorithm>

#include "protocol/messages/stream_framing.h"

namespace throng {
namespace {

// A lost chunk holds up the acknowledgement of all that follows it, so the window is several round trips.
constexpr uint64_t kSecondsInFlight = 3;
constexpr uint64_t kLeastWindowBytes = uint64_t{16} << 10;

}  // namespace

StreamSender::StreamSender(FrameNumber now, uint64_t bytes_before)
    : acknowledged_bytes_(bytes_before),
      sent_bytes_(bytes_before),
      pushed_bytes_(bytes_before),
      acknowledged_(now.value - 1),
      opened_(now) {}

int64_t StreamSender::Push(StreamMessage message, FrameNumber now, bool is_kept) {
  pushed_bytes_ += FramedSize(*message);
  backlog_.push_back({std::move(message), now, pushed_bytes_, is_kept});
  return Pushed();
}

void StreamSender::Abandon(KeptMessages& kept) {
  kept.delivered += kept_delivered_;
  for (Entry& entry : backlog_) {
    if (entry.is_kept) kept.Add(std::move(entry.message), Keep::kAlways);
  }
  *this = StreamSender(opened_);
}

void StreamSender::Acknowledge(uint32_t bytes, FrameNumber now) {
  static_assert(4 * kMaxReliableBytesInFlight < LowBits(message::Receipt::kCountBits));
  const uint64_t gained = (bytes - acknowledged_bytes_) & LowBits(message::Receipt::kCountBits);
  if (gained == 0 || gained > sent_bytes_ - acknowledged_bytes_) return;
  acknowledged_bytes_ += gained;
  progressed_on_ = now;
  for (; !backlog_.empty() && backlog_.front().end <= acknowledged_bytes_; backlog_.pop_front()) {
    ++acknowledged_;
    kept_delivered_ += backlog_.front().is_kept ? 1 : 0;
    --in_flight_;
  }
  has_caught_up_ |= backlog_.empty() || (backlog_.front().pushed_on > opened_ &&
                                         now - backlog_.front().pushed_on < kMaxLagFrames / 2);
}

void StreamSender::Send(FrameNumber now, const ClientOutput& output) {
  if (HasDeliveredAll()) return;
  if (sent_bytes_ == acknowledged_bytes_) progressed_on_ = now;
  output.budget.SpendOnResends(output.transport.TakeResentBytes(output.peer));
  const uint64_t window = std::clamp<uint64_t>(kSecondsInFlight * output.budget.KbitPerSecond() * 1000 / 8,
                                               kLeastWindowBytes, kMaxReliableBytesInFlight);
  while (!HasSentAll() && sent_bytes_ - acknowledged_bytes_ < window &&
         output.budget.Allows(Channel::kEvents)) {
    FillChunk(output.chunk);
    output.Send(Channel::kEvents, output.chunk);
  }
}

void StreamSender::FillChunk(std::vector<uint8_t>& chunk) {
  chunk.clear();
  while (!HasSentAll() && chunk.size() < kMaxChunkBytes) {
    const Entry& entry = backlog_[in_flight_];
    const Bytes message = *entry.message;
    sent_bytes_ += AppendFramed(message, FramedSize(message) - (entry.end - sent_bytes_), chunk);
    if (sent_bytes_ == entry.end) ++in_flight_;
  }
}

}  // namespace throng
