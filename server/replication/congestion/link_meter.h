// Measures one client's link, half a second of sending at a time. It waits until the client has heard the end
// of that stretch, so what arrived is compared with the very bytes that were sent, at any round trip.
#pragma once

#include <cstdint>
#include <optional>

#include "common/base/time.h"

namespace throng {

struct LinkSample {
  // In frames: the shortest of all, and the shortest towards the end.
  int64_t least_round_trip = 0;
  int64_t round_trip = 0;

  double sent_kbit = 0;  // a second
  double delivered_kbit = 0;
  double delivery = 0;   // the share of what was sent that arrived
  bool had_gap = false;  // an outage, or a world at rest
};

class LinkMeter {
 public:
  static constexpr int kSampleFrames = 30;

  // The first frame, from which silence counts.
  void Start(FrameNumber now) { received_on_ = received_on_.value_or(now); }

  // After each frame that the client is to acknowledge, with the bytes sent in all.
  void NoteSent(FrameNumber now, uint32_t sent);

  // From a receipt: the bytes that have arrived in all, and the newest frame among them. `now` is the last
  // frame sent.
  std::optional<LinkSample> NoteReceipt(uint32_t received, FrameNumber heard_up_to, FrameNumber now);

  // Since a receipt last told of anything new, or since the first frame.
  int64_t FramesOfSilence(FrameNumber now) const { return now - received_on_.value_or(now); }

 private:
  struct Count {
    FrameNumber frame;
    uint32_t bytes = 0;

    double KbitSince(const Count& earlier) const;
  };

  struct Stretch {
    Count first_sent;
    std::optional<Count> last_sent;
    std::optional<Count> first_heard;
    FrameNumber first_heard_on;
    int64_t least_round_trip = INT32_MAX;
    int64_t round_trip = INT32_MAX;
    bool had_gap = false;
  };

  std::optional<Stretch> stretch_;
  uint32_t received_ = 0;
  std::optional<FrameNumber> received_on_;
};

}  // namespace throng
