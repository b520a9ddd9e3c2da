// A client's round trip as the server sees it: the shortest time, lately, from a frame to its
// acknowledgement. A client can lengthen that only by holding back every acknowledgement for a whole window.
#pragma once

#include <algorithm>
#include <utility>

#include "common/base/time.h"
#include "protocol/coding/sequence.h"
#include "server/base/recent_minimum.h"

namespace throng {

class RoundTripMeter {
 public:
  // With the foreground's acknowledgements and the newest frame that was sent. At `epoch` the server's clock
  // read zero.
  void Receive(const Acks& acks, FrameNumber newest_sent, Instant epoch, Instant now) {
    // Once that clock has slipped, it does not say when the earlier frames were sent.
    if (std::chrono::abs(epoch - std::exchange(epoch_, epoch)) > DurationOfFrames(1)) timed_ = newest_sent;
    const FrameNumber frame = Unwrap(acks.newest, newest_sent);
    if (acks.mask == 0 || frame <= timed_ || frame > newest_sent) return;
    timed_ = frame;

    trips_.Note(std::max(now - epoch - DurationOfFrames(frame.value), Duration::zero()), now);
  }

  // Zero until it has been measured.
  Duration Get() const { return trips_.Get(); }

 private:
  Instant epoch_;
  FrameNumber timed_{-1};  // the newest frame that needs no timing any more
  RecentMinimum trips_;
};

}  // namespace throng
