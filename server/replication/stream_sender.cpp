#include "server/replication/stream_sender.h"

namespace throng {

int64_t StreamSender::Push(StreamMessage message, FrameNumber now) {
  backlog_bytes_ += message->size();
  backlog_.push_back({std::move(message), now});
  return acknowledged_ + std::ssize(backlog_);
}

void StreamSender::Acknowledge(uint16_t position) {
  const int64_t reached = Unwrap(position, acknowledged_);
  if (reached - acknowledged_ > static_cast<int64_t>(in_flight_)) return;
  for (; acknowledged_ < reached; ++acknowledged_) {
    backlog_bytes_ -= backlog_.front().message->size();
    in_flight_bytes_ -= backlog_.front().message->size();
    --in_flight_;
    backlog_.pop_front();
  }
}

void StreamSender::Send(const Outlet& outlet) {
  while (backlog_bytes_ > in_flight_bytes_ && in_flight_bytes_ < kMaxBytesInFlight &&
         outlet.budget.Allows(Channel::kEvents)) {
    const Bytes message = *backlog_[in_flight_++].message;
    in_flight_bytes_ += message.size();
    outlet.Send(Channel::kEvents, message);
  }
}

}  // namespace throng
