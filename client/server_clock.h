// Estimates the server's clock from pings.
#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "common/time.h"

namespace throng {

// A pong pins the server's time to within half its round trip, so the fastest recent one is the best.
class ServerClock {
 public:
  // Whether to send a ping now. They come quickly until there are enough samples.
  bool TakePingTurn(Instant now) {
    if (now < next_ping_) return false;
    next_ping_ = now + std::chrono::milliseconds(samples_.size() < kSamples ? 50 : 500);
    return true;
  }

  void Hear(Instant pinged, Duration server_time, Instant now) {
    if (pinged > now || pinged < now - kMaxRoundTrip) return;
    const Sample sample{now - pinged, server_time + (now - pinged) / 2 - now.time_since_epoch()};

    // Samples that cannot both be true mean that one of the clocks has slipped, and the new one is right.
    std::erase_if(samples_, [&](const Sample& old) {
      return std::chrono::abs(old.offset - sample.offset) > (old.round_trip + sample.round_trip) / 2 + kSlack;
    });
    if (samples_.size() == kSamples) samples_.erase(samples_.begin());
    samples_.push_back(sample);
    best_ = std::ranges::min(samples_, {}, &Sample::round_trip);
  }

  bool IsSet() const { return !samples_.empty(); }
  Duration At(Instant now) const { return IsSet() ? now.time_since_epoch() + best_.offset : Duration{}; }
  Duration RoundTrip() const { return best_.round_trip; }

 private:
  static constexpr size_t kSamples = 8;
  static constexpr Duration kMaxRoundTrip = std::chrono::seconds(10);
  static constexpr Duration kSlack = std::chrono::milliseconds(5);

  struct Sample {
    Duration round_trip{};
    Duration offset{};
  };

  std::vector<Sample> samples_;
  Sample best_;
  Instant next_ping_ = Instant::min();
};

}  // namespace throng
