// Shares one client's bandwidth among its channels. When it runs short the far levels slow down first, and
// each channel keeps a share of its own so that none starves.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "common/base/ids.h"
#include "common/base/time.h"
#include "protocol/transport/transport.h"

namespace throng {

class ByteBudget {
 public:
  static constexpr int64_t kDatagramOverhead = kIpAndUdpHeaderBytes + 4;

  // On a narrow link each message also waits until those before it can have left, since a burst would be
  // lost.
  void Refill(int64_t frames, int kbit_per_second, bool is_narrow) {
    const int64_t on_wire = int64_t{kbit_per_second} * 1000 / 8 / kFramesPerSecond;
    const int64_t per_frame = on_wire - kDatagramOverhead * (1 + on_wire / int64_t{kMaxDatagramBytes});
    const int64_t income = per_frame * std::min(frames, kBurstFrames);
    kbit_per_second_ = kbit_per_second;
    is_narrow_ = is_narrow;
    has_spent_ = false;
    on_line_ = is_narrow ? std::max<int64_t>(on_line_ - income, 0) : 0;

    const int64_t share = income / kShares;
    int64_t spare = income - share * (std::ssize(kByUrgency) + 1);
    const auto offer = [&](Channel channel, int64_t own) {
      int64_t& balance = balances_[IndexOf(channel)];
      const int64_t offered = balance + own + spare;
      balance = std::min(offered, per_frame * kBurstFrames);
      spare = offered - balance;
    };
    for (int64_t& balance : balances_) balance = std::min(balance, per_frame * kBurstFrames);
    // A debt that resends ran up at a higher rate would take too long to pay at this one.
    balances_[IndexOf(Channel::kEvents)] = std::max(
        balances_[IndexOf(Channel::kEvents)], -per_frame * kFramesPerSecond - int64_t{kMaxDatagramBytes});
    // The background has two shares: once it falls behind, it needs keyframes, which cost far more.
    for (const Channel channel : kByUrgency)
      offer(channel, channel == Channel::kBackground ? 2 * share : share);
    // What the far levels leave goes round again.
    for (const Channel channel : kByUrgency) offer(channel, 0);
    // State from frames that the shard skipped is never sent, but their events still are.
    balances_[IndexOf(Channel::kEvents)] += per_frame * std::max<int64_t>(frames - kBurstFrames, 0);
  }

  // A channel in credit may send a message of any size, and then waits until it has paid that off.
  bool Allows(Channel channel) const {
    return balances_[AccountOf(channel)] > 0 && (channel == Channel::kForeground || IsLineClear());
  }
  bool IsLineClear() const { return !is_narrow_ || on_line_ < kClearLineBytes; }
  void Spend(Channel channel, Bytes message) {
    balances_[AccountOf(channel)] -= static_cast<int64_t>(CostOnWire(message));
    on_line_ += static_cast<int64_t>(CostOnWire(message));
    spent_ += static_cast<uint32_t>(CostOnWire(message) +
                                    (std::exchange(has_spent_, true) ? 0 : kDatagramOverhead));
  }

  void SpendOnResends(size_t bytes) {
    balances_[IndexOf(Channel::kEvents)] -= static_cast<int64_t>(bytes);
    spent_ += static_cast<uint32_t>(bytes);
  }

  // In all, with the headers of one datagram a frame. It wraps.
  uint32_t Spent() const { return spent_; }
  int KbitPerSecond() const { return kbit_per_second_; }

 private:
  // The stream comes first, because a client that falls behind on it is lost.
  static constexpr std::array kByUrgency{Channel::kEvents, Channel::kForeground, Channel::kMidground,
                                         Channel::kBackground};
  static constexpr int64_t kShares = 8;
  static constexpr int64_t kBurstFrames = 2;
  static constexpr int64_t kClearLineBytes = 300;

  static size_t AccountOf(Channel channel) {
    return IndexOf(channel == Channel::kCalls ? Channel::kEvents : channel);
  }

  std::array<int64_t, kChannelCount> balances_{};
  int64_t on_line_ = 0;
  uint32_t spent_ = 0;
  int kbit_per_second_ = 0;
  bool is_narrow_ = false;
  bool has_spent_ = false;  // on this frame
};

}  // namespace throng
