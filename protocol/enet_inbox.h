// The unreliable messages that were taken out of datagrams before ENet saw them, until they are polled.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "protocol/transport.h"

namespace throng {

class EnetInbox {
 public:
  void Add(PeerId peer, Channel channel, Bytes message) {
    const size_t place = used_;
    used_ += (message.size() + kAlignment - 1) / kAlignment * kAlignment;
    if (used_ > bytes_.size()) bytes_.resize(2 * used_);
    std::copy_n(message.data(), message.size(), bytes_.data() + place);
    messages_.push_back({static_cast<uint32_t>(place), static_cast<uint16_t>(message.size()), peer, channel});
  }

  // The oldest. Its bytes last until the next call.
  std::optional<TransportEvent> Take() {
    if (next_ == messages_.size()) {
      messages_.clear();
      next_ = used_ = 0;
      return std::nullopt;
    }
    const auto [place, size, peer, channel] = messages_[next_++];
    return TransportEvent{TransportEvent::Kind::kReceived, peer, channel, Bytes(bytes_).subspan(place, size)};
  }

 private:
  static constexpr size_t kAlignment = 8;

  struct Message {
    uint32_t place = 0;
    uint16_t size = 0;
    PeerId peer{};
    Channel channel{};
  };

  std::vector<Message> messages_;
  std::vector<uint8_t> bytes_;
  size_t used_ = 0;
  size_t next_ = 0;
};

}  // namespace throng
