// A path between one client and a server on loopback, which delays datagrams and drops large ones.
#pragma once

#include <enet/enet.h>

#include <deque>
#include <vector>

#include "protocol/transport/transport.h"

namespace throng {

class UdpRelay {
 public:
  explicit UdpRelay(Address server);
  UdpRelay(const UdpRelay&) = delete;
  UdpRelay& operator=(const UdpRelay&) = delete;
  ~UdpRelay() { enet_socket_destroy(socket_); }

  Address GetAddress() const { return {own_.host, own_.port}; }
  void Pump();

  // Sends the server a datagram of zeros.
  void SendJunk(size_t bytes) const;

  Duration one_way_delay{};
  size_t max_datagram_bytes = kMaxDatagramBytes;
  int dropped = 0;

 private:
  struct Held {
    Instant due;
    ENetAddress to;
    std::vector<uint8_t> bytes;
  };

  void Send(const ENetAddress& to, std::vector<uint8_t> bytes) const;

  ENetSocket socket_;
  ENetAddress server_;
  ENetAddress own_;
  ENetAddress client_{};
  std::deque<Held> held_;
};

}  // namespace throng
