// Shares one client's bandwidth among its channels. When it runs short the far levels slow down first, and
// each channel keeps a share of its own so that none starves.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "common/ids.h"
#include "common/time.h"
#include "protocol/transport.h"

namespace throng {

class ByteBudget {
 public:
  void Refill(int64_t frames, int kbit_per_second) {
    const int64_t per_frame = int64_t{kbit_per_second} * 1000 / 8 / kFramesPerSecond - kDatagramOverhead;
    const int64_t income = per_frame * std::min(frames, kBurstFrames);
    const int64_t share = income / kShares;
    int64_t spare = income - share * (std::ssize(kByUrgency) + 1);
    for (const Channel channel : kByUrgency) {
      // The background has two shares: once it falls behind, it needs keyframes, which cost far more.
      int64_t& balance = balances_[IndexOf(channel)];
      const int64_t offered = balance + share * (channel == Channel::kBackground ? 2 : 1) + spare;
      balance = std::min(offered, per_frame * kBurstFrames);
      spare = offered - balance;
    }
  }

  // A channel in credit may send a message of any size, and then waits until it has paid that off.
  bool Allows(Channel channel) const { return balances_[AccountOf(channel)] > 0; }
  void Spend(Channel channel, size_t bytes) {
    balances_[AccountOf(channel)] -= static_cast<int64_t>(bytes) + kMessageOverhead;
  }

 private:
  static constexpr std::array kByUrgency{Channel::kForeground, Channel::kEvents, Channel::kMidground,
                                         Channel::kBackground};
  static constexpr int64_t kShares = 8;
  static constexpr int64_t kBurstFrames = 2;
  static constexpr int64_t kDatagramOverhead = kIpAndUdpHeaderBytes + 4;
  static constexpr int64_t kMessageOverhead = 8;

  static size_t AccountOf(Channel channel) {
    return IndexOf(channel == Channel::kCalls ? Channel::kEvents : channel);
  }

  std::array<int64_t, kChannelCount> balances_{};
};

}  // namespace throng
