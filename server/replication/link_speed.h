// Finds how much a client's link carries. A link is full when a queue stands on it, or when much of what is
// sent never arrives. Some loss, a longer path and an outage are none of those, and slow nothing down.
#pragma once

#include <cstdint>
#include <optional>

#include "common/time.h"

namespace throng {

class LinkSpeed {
 public:
  static constexpr int kMinKbitPerSecond = 48;

  // It judges the link once in each such window.
  static constexpr int kWindowFrames = 30;
  static constexpr int kMaxQueueFrames = 7;
  static constexpr double kMinDelivery = 0.7;

  // From a receipt: the bytes that have arrived in all, and the newest frame among them.
  void Hear(uint32_t received, FrameNumber heard_up_to, FrameNumber now);

  // Before each frame is sent, with the bytes sent in all. Returns the rate to send at, in kbit/s.
  int Allow(FrameNumber now, uint32_t sent, int max_kbit_per_second);

  bool IsNarrow() const { return limit_kbit_.has_value(); }

 private:
  static constexpr int64_t kUnknown = INT32_MAX;

  struct Window {
    FrameNumber start;
    uint32_t sent = 0;  // before it
    uint32_t received = 0;
    int64_t round_trip = kUnknown;  // the shortest in it
    bool had_gap = false;
  };

  void Judge(const Window& window, FrameNumber now, uint32_t sent);
  bool HasQueue(int64_t round_trip, double delivery);

  std::optional<Window> window_;
  uint32_t received_ = 0;
  FrameNumber received_on_;
  FrameNumber heard_up_to_;

  int64_t base_round_trip_ = kUnknown;
  int64_t last_round_trip_ = kUnknown;
  int long_windows_ = 0;      // in a row
  int64_t plateau_ = 0;       // the round trip in the second of those
  int stubborn_windows_ = 0;  // in which a queue did not shrink
  int clear_windows_ = 0;
  int lossy_windows_ = 0;
  // What the last window delivered, if that was too little of what was sent.
  std::optional<double> lossy_kbit_;
  std::optional<double> limit_kbit_;
};

}  // namespace throng
