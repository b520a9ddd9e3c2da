#include "protocol/transport/enet/enet_outbox.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "common/base/prefetch.h"

namespace throng {

void EnetOutbox::Add(size_t peer, Channel channel, Bytes message) {
  const auto place = static_cast<uint32_t>(used_);
  const Header header{.size = static_cast<uint16_t>(message.size()), .channel = channel};
  used_ += sizeof header + message.size();
  if (used_ > bytes_.size()) bytes_.resize(used_);
  std::memcpy(&bytes_[place], &header, sizeof header);
  std::copy_n(message.data(), message.size(), bytes_.data() + place + sizeof header);

  if (peer >= lists_.size()) lists_.resize(peer + 1);
  List& list = lists_[peer];
  if (list.first == kNone) {
    list.first = place;
    peers_.push_back(static_cast<uint16_t>(peer));
  } else {
    std::memcpy(&bytes_[list.last + offsetof(Header, next)], &place, sizeof place);
  }
  list.last = place;
}

void EnetOutbox::PrefetchForFill(const ENetPeer& peer) {
  Prefetch(&peer.outgoingPeerID);
  Prefetch(&peer.state);
  Prefetch(&peer.mtu);
  Prefetch(&peer.outgoingUnsequencedGroup);
}

size_t EnetOutbox::Fill(ENetPeer& peer, std::span<uint8_t> datagram, size_t size) {
  if (peer.incomingPeerID >= lists_.size()) return size;
  uint32_t& first = lists_[peer.incomingPeerID].first;
  if (first == kNone || peer.state != ENET_PEER_STATE_CONNECTED) return size;
  const auto put = [&](const void* bytes, size_t count) {
    std::memcpy(datagram.data() + size, bytes, count);
    size += count;
  };
  if (size == 0) {
    const uint16_t address = ENET_HOST_TO_NET_16(static_cast<uint16_t>(
        peer.outgoingPeerID | peer.outgoingSessionID << ENET_PROTOCOL_HEADER_SESSION_SHIFT));
    put(&address, sizeof address);
  }
  constexpr uint8_t kCommand =
      int{ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED} | int{ENET_PROTOCOL_COMMAND_FLAG_UNSEQUENCED};
  for (Header header; first != kNone; first = header.next) {
    std::memcpy(&header, &bytes_[first], sizeof header);
    if (size + sizeof(ENetProtocolSendUnsequenced) + header.size > peer.mtu) break;
    const uint16_t group = ++peer.outgoingUnsequencedGroup;
    const ENetProtocolSendUnsequenced command{{kCommand, static_cast<uint8_t>(header.channel), 0},
                                              ENET_HOST_TO_NET_16(group),
                                              ENET_HOST_TO_NET_16(header.size)};
    put(&command, sizeof command);
    put(bytes_.data() + first + sizeof header, header.size);
  }
  return size;
}

void EnetOutbox::Clear() {
  for (const uint16_t peer : peers_) lists_[peer] = {};
  peers_.clear();
  used_ = 0;
}

}  // namespace throng
