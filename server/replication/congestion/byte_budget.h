// Shares one client's bandwidth among its channels. When it runs short the far levels slow down first, and
// each channel keeps a share of its own so that none starves.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "common/base/ids.h"
#include "common/base/time.h"
#include "protocol/transport/state_packet.h"

namespace throng {

class ByteBudget {
 public:
  // In bytes, which wrap.
  struct Account {
    uint32_t offered = 0;
    uint32_t spent = 0;
  };

  // On a narrow link each message also waits until those before it can have left, since a burst would be
  // lost.
  void Refill(int64_t frames, int kbit_per_second, bool is_narrow) {
    const int64_t per_frame = int64_t{kbit_per_second} * 1000 / 8 / kFramesPerSecond;
    const int64_t income = per_frame * std::min(frames, kBurstFrames);
    kbit_per_second_ = kbit_per_second;
    is_narrow_ = is_narrow;
    datagram_bytes_ = packet_bytes_ = 0;
    on_line_ = is_narrow ? std::max<int64_t>(on_line_ - income, 0) : 0;

    // While the background waits for the line it keeps its credit, or the midground would take its share too.
    const int64_t most_kept =
        per_frame * (std::exchange(is_background_waiting_, false) ? kWaitingFrames : kBurstFrames);
    const auto most_of = [&](Channel channel) {
      return channel == Channel::kBackground ? most_kept : per_frame * kBurstFrames;
    };
    for (const Channel channel : kByUrgency)
      balances_[IndexOf(channel)] = std::min(balances_[IndexOf(channel)], most_of(channel));
    // A debt that resends ran up at a higher rate would take too long to pay at this one.
    balances_[IndexOf(Channel::kEvents)] = std::max(
        balances_[IndexOf(Channel::kEvents)], -per_frame * kFramesPerSecond - int64_t{kMaxDatagramBytes});

    int64_t spare = 0;
    const auto offer = [&](Channel channel, int64_t own) {
      int64_t& balance = balances_[IndexOf(channel)];
      const int64_t offered = balance + own + spare;
      balance = std::min(offered, most_of(channel));
      spare = offered - balance;
    };
    offer(Channel::kEvents, income / 2);
    const int64_t for_state = income - income / 2 + std::exchange(spare, 0);
    const int64_t for_foreground = for_state * kSixteenths.foreground / 16;
    const int64_t for_midground = for_state * kSixteenths.midground / 16;
    const int64_t for_background = for_state - for_foreground - for_midground;
    offer(Channel::kForeground, for_foreground);
    offer(Channel::kMidground, for_midground);
    background_.offered += static_cast<uint32_t>(for_background + spare);
    offer(Channel::kBackground, for_background);
    // What the far levels leave goes round again.
    for (const Channel channel : kByUrgency) offer(channel, 0);
    // State from frames that the shard skipped is never sent, but their events still are.
    balances_[IndexOf(Channel::kEvents)] += per_frame * std::max<int64_t>(frames - kBurstFrames, 0);
  }

  // A channel in credit may send a message of any size, and then waits until it has paid that off.
  bool Allows(Channel channel) const {
    return balances_[AccountOf(channel)] > 0 && (channel == Channel::kForeground || IsLineClear());
  }
  void NoteBackgroundWaiting() { is_background_waiting_ = true; }
  bool IsLineClear() const { return !is_narrow_ || on_line_ < kClearLineBytes; }
  bool IsNarrow() const { return is_narrow_; }

  // With the seal and the datagram that the message needs, unless it shares those of the one before.
  void Spend(Channel channel, Bytes message) {
    const bool is_state = IsState(channel);
    const bool shares_seal = is_state && packet_bytes_ > 0 && FitsPacket(packet_bytes_, message.size());
    packet_bytes_ = is_state ? (shares_seal ? packet_bytes_ : 0) + kMaxStateHeadBytes + message.size() : 0;
    size_t cost =
        shares_seal ? kMaxStateHeadBytes + message.size() : CostOnWire(message) + (is_state ? 1 : 0);
    const bool shares_datagram = datagram_bytes_ > 0 && datagram_bytes_ + cost <= kMaxDatagramBytes;
    datagram_bytes_ = (shares_datagram ? datagram_bytes_ : kEnetHeaderBytes) + cost;
    if (!shares_datagram) cost += kIpAndUdpHeaderBytes + kEnetHeaderBytes;

    balances_[AccountOf(channel)] -= static_cast<int64_t>(cost);
    on_line_ += static_cast<int64_t>(cost);
    spent_ += static_cast<uint32_t>(cost);
    if (channel == Channel::kBackground) background_.spent += static_cast<uint32_t>(cost);
  }

  void SpendOnResends(size_t bytes) {
    balances_[IndexOf(Channel::kEvents)] -= static_cast<int64_t>(bytes);
    spent_ += static_cast<uint32_t>(bytes);
  }

  // In all. It wraps.
  uint32_t Spent() const { return spent_; }
  Account Background() const { return background_; }
  int KbitPerSecond() const { return kbit_per_second_; }

 private:
  // The stream comes first, because a client that falls behind on it is lost.
  static constexpr std::array kByUrgency{Channel::kEvents, Channel::kForeground, Channel::kMidground,
                                         Channel::kBackground};
  // The stream may take half. Of the rest, the background needs most to keep every actor moving at its
  // slowest.
  static constexpr PerLevel<int64_t> kSixteenths{.background = 8, .midground = 3, .foreground = 5};
  static constexpr size_t kEnetHeaderBytes = 2;
  static constexpr int64_t kBurstFrames = 2;
  static constexpr int64_t kWaitingFrames = 12;
  static constexpr int64_t kClearLineBytes = 300;

  static size_t AccountOf(Channel channel) {
    return IndexOf(channel == Channel::kCalls ? Channel::kEvents : channel);
  }

  std::array<int64_t, kChannelCount> balances_{};
  int64_t on_line_ = 0;
  uint32_t spent_ = 0;
  int kbit_per_second_ = 0;
  bool is_narrow_ = false;
  bool is_background_waiting_ = false;
  Account background_;
  // Of the last of each on this frame, or 0.
  size_t datagram_bytes_ = 0;
  size_t packet_bytes_ = 0;
};

}  // namespace throng
