// Estimates the server's clock from pings.
#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "common/base/time.h"

namespace throng {

// A pong pins the server's time between the ping's leaving and its own arrival. Together the recent ones give
// the quickest way up and the quickest way down, which need not be of the same trip.
class ServerClock {
 public:
  // Whether to send a ping now. They come quickly until there are enough samples.
  bool TakePingTurn(Instant now) {
    if (now < next_ping_) return false;
    next_ping_ = now + std::chrono::milliseconds(samples_.size() < kSamples ? 50 : 500);
    return true;
  }

  void Receive(Instant pinged, Duration server_time, Instant now) {
    if (pinged > now || pinged < now - kMaxRoundTrip) return;
    const Sample sample{server_time - now.time_since_epoch(), server_time - pinged.time_since_epoch()};

    // Samples that cannot both be true mean that one of the clocks has slipped, and the new one is right.
    std::erase_if(samples_, [&](const Sample& old) {
      return old.low > sample.high + kSlack || sample.low > old.high + kSlack;
    });
    if (samples_.size() == kSamples) samples_.erase(samples_.begin());
    samples_.push_back(sample);
    offset_ = (std::ranges::max(samples_, {}, &Sample::low).low +
               std::ranges::min(samples_, {}, &Sample::high).high) /
              2;
    round_trip_ = std::ranges::min(samples_, {}, &Sample::RoundTrip).RoundTrip();
  }

  bool IsSet() const { return !samples_.empty(); }
  Duration At(Instant now) const { return IsSet() ? now.time_since_epoch() + offset_ : Duration{}; }
  Duration RoundTrip() const { return round_trip_; }

 private:
  static constexpr size_t kSamples = 24;
  static constexpr Duration kMaxRoundTrip = std::chrono::seconds(10);
  static constexpr Duration kSlack = std::chrono::milliseconds(5);

  // Bounds on how far the server's clock is ahead.
  struct Sample {
    Duration low{};
    Duration high{};

    Duration RoundTrip() const { return high - low; }
  };

  std::vector<Sample> samples_;
  Duration offset_{};
  Duration round_trip_{};
  Instant next_ping_ = Instant::min();
};

}  // namespace throng
