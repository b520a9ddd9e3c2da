// The unreliable messages that were taken out of datagrams before ENet saw them, until they are polled. They
// lie in small blocks, which are given back as they are read, so that a burst leaves nothing behind.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstring>
#include <deque>
#include <memory>
#include <optional>

#include "protocol/transport/transport.h"

namespace throng {

class EnetInbox {
 public:
  // The message is no longer than a datagram that ENet reads.
  void Add(PeerId peer, Channel channel, Bytes message) {
    const Header header{static_cast<uint32_t>(message.size()), peer, channel};
    assert(header.Extent() <= kBlockBytes);
    if (blocks_.empty() || blocks_.back()->used + header.Extent() > kBlockBytes)
      blocks_.push_back(std::make_unique_for_overwrite<Block>());
    Block& block = *blocks_.back();
    std::memcpy(&block.bytes[block.used], &header, sizeof header);
    std::copy_n(message.data(), message.size(), block.bytes.data() + block.used + sizeof header);
    block.used += header.Extent();
  }

  // The oldest. Its bytes last until the next call.
  std::optional<TransportEvent> Take() {
    if (!blocks_.empty() && next_ == blocks_.front()->used) {
      blocks_.pop_front();
      next_ = 0;
    }
    if (blocks_.empty()) return std::nullopt;
    const Bytes rest = Bytes(blocks_.front()->bytes).subspan(next_);
    Header header;
    std::memcpy(&header, rest.data(), sizeof header);
    next_ += header.Extent();
    return TransportEvent{TransportEvent::Kind::kReceived, header.peer, header.channel,
                          rest.subspan(sizeof header, header.size)};
  }

 private:
  static constexpr size_t kAlignment = 8;
  static constexpr size_t kBlockBytes = 8184;

  struct alignas(kAlignment) Header {
    uint32_t size = 0;
    PeerId peer{};
    Channel channel{};

    size_t Extent() const { return sizeof(Header) + (size + kAlignment - 1) / kAlignment * kAlignment; }
  };

  struct Block {
    size_t used = 0;
    alignas(kAlignment) std::array<uint8_t, kBlockBytes> bytes;
  };

  std::deque<std::unique_ptr<Block>> blocks_;
  size_t next_ = 0;  // in the first
};

}  // namespace throng
