// One host's unreliable messages, until they are written into datagrams as ENet's unsequenced commands. ENet
// would make three allocations for each, to keep track of what is never sent again.
#pragma once

#include <enet/enet.h>

#include <span>
#include <vector>

#include "protocol/transport/transport.h"

namespace throng {

class EnetOutbox {
 public:
  // `peer` is its place in the host. The message must fit one of that peer's datagrams.
  void Add(size_t peer, Channel channel, Bytes message);

  // Adds as many of the peer's messages as fit to a datagram of `size` bytes, which has room for the peer's
  // MTU. At a size of 0 it begins one. Returns the new size, which stays if there is nothing for that peer.
  size_t Fill(ENetPeer& peer, std::span<uint8_t> datagram, size_t size);
  static void PrefetchForFill(const ENetPeer& peer);

  // Those that were given messages.
  std::span<const uint16_t> Peers() const { return peers_; }
  void Clear();

 private:
  // Each peer's are a list, by where they begin in bytes_.
  static constexpr uint32_t kNone = UINT32_MAX;
  struct Header {
    uint32_t next = kNone;
    uint16_t size = 0;
    Channel channel{};
  };
  struct List {
    uint32_t first = kNone;
    uint32_t last = kNone;
  };

  std::vector<List> lists_;  // by peer
  std::vector<uint16_t> peers_;
  std::vector<uint8_t> bytes_;
  size_t used_ = 0;
};

}  // namespace throng
