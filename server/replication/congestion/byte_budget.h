// Shares one client's bandwidth among its channels. When it runs short the far levels slow down first, and
// each channel keeps a share of its own so that none starves.
#pragma once

#include <array>
#include <cstdint>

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
  void Refill(int64_t frames, int kbit_per_second, bool is_narrow);

  // A channel in credit may send a message of any size, and then waits until it has paid that off.
  bool Allows(Channel channel) const {
    if (channel == Channel::kMidground && is_background_starved_) return false;
    return balances_[AccountOf(channel)] > 0 && (channel == Channel::kForeground || IsLineClear());
  }
  void NoteBackgroundWaiting() { is_background_waiting_ = true; }
  void SetBackgroundSlowest(bool is_slowest) { is_background_slowest_ = is_slowest; }
  // For a message that saves more than it costs, a channel may owe up to half a second of the whole budget.
  bool AllowsOnCredit(Channel channel) const {
    return balances_[AccountOf(channel)] > -int64_t{kbit_per_second_} * 1000 / 16 && IsLineClear();
  }
  bool IsLineClear() const { return !is_narrow_ || on_line_ < clear_line_bytes_; }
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
  static constexpr size_t kEnetHeaderBytes = 2;

  static size_t AccountOf(Channel channel) {
    return IndexOf(channel == Channel::kCalls ? Channel::kEvents : channel);
  }

  std::array<int64_t, kChannelCount> balances_{};
  int64_t on_line_ = 0;
  int64_t clear_line_bytes_ = 0;
  int64_t frames_waited_ = 0;  // by the background, without a break
  uint32_t spent_ = 0;
  int kbit_per_second_ = 0;
  bool is_narrow_ = false;
  bool is_background_waiting_ = false;
  bool is_background_starved_ = false;
  bool is_background_slowest_ = false;

  Account background_;
  // Of the last of each on this frame, or 0.
  size_t datagram_bytes_ = 0;
  size_t packet_bytes_ = 0;
};

}  // namespace throng
