// A client's round trip as the server sees it: the shortest time, lately, from a frame to its
// acknowledgement. A client can lengthen that only by holding back every acknowledgement for a whole window.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include "common/base/time.h"
#include "protocol/coding/sequence.h"

namespace throng {

class RoundTripMeter {
 public:
  // A measurement counts for the rest of its window, and for the next.
  static constexpr Duration kWindow = std::chrono::seconds(5);

  // With the foreground's acknowledgements and the newest frame that was sent. At `epoch` the server's clock
  // read zero.
  void Receive(const Acks& acks, FrameNumber newest_sent, Instant epoch, Instant now) {
    // Once that clock has slipped, it does not say when the earlier frames were sent.
    if (std::chrono::abs(epoch - std::exchange(epoch_, epoch)) > DurationOfFrames(1)) timed_ = newest_sent;
    const FrameNumber frame = Unwrap(acks.newest, newest_sent);
    if (acks.mask == 0 || frame <= timed_ || frame > newest_sent) return;
    timed_ = frame;

    const Duration trip = std::max(now - epoch - DurationOfFrames(frame.value), Duration::zero());
    if (!window_start_ || now - *window_start_ >= kWindow) {
      previous_ = window_start_ ? current_ : trip;
      current_ = trip;
      window_start_ = now;
    }
    current_ = std::min(current_, trip);
  }

  // Zero until it has been measured.
  Duration Get() const { return std::min(current_, previous_); }

 private:
  Instant epoch_;
  FrameNumber timed_{-1};  // the newest frame that needs no timing any more
  std::optional<Instant> window_start_;
  Duration current_{};
  Duration previous_{};
};

}  // namespace throng
