// Brings one client the codes or odds of one level, by the stream, and knows which the client is sure to
// have.
#pragma once

#include <memory>
#include <utility>

#include "server/replication/sending/stream_sender.h"

namespace throng {

template <class Book>
class BookOffers {
 public:
  using Shared = std::shared_ptr<const SharedBook<Book>>;

  // The last that the client has acknowledged, or null for the default; and how many it has acknowledged.
  const Shared& Current() const { return current_; }
  uint8_t Number() const { return number_; }
  bool HasOfferedAny() const { return current_ || offered_; }
  FrameNumber OfferedOn() const { return offered_on_; }

  // One at a time, so that the client need keep only two.
  void Offer(const Shared& wanted, StreamSender& stream, FrameNumber now) {
    if (offered_ || !wanted || wanted == current_) return;
    offered_ = wanted;
    offered_on_ = now;
    position_ = stream.Push(wanted->message, now);
  }

  void Acknowledge(const StreamSender& stream) {
    if (!offered_ || stream.Acknowledged() < position_) return;
    current_ = std::exchange(offered_, nullptr);
    ++number_;
  }

 private:
  Shared current_;
  Shared offered_;
  int64_t position_ = 0;  // of that offer
  FrameNumber offered_on_;
  uint8_t number_ = 0;
};

}  // namespace throng
