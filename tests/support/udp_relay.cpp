#include "tests/support/udp_relay.h"

#include "server/base/clock.h"
#include "tests/support/catch.h"

namespace throng {

UdpRelay::UdpRelay(Address server)
    : socket_(enet_socket_create(ENET_SOCKET_TYPE_DATAGRAM)),
      server_{server.host, server.port},
      own_{server.host, 0} {
  enet_socket_set_option(socket_, ENET_SOCKOPT_NONBLOCK, 1);
  REQUIRE(enet_socket_bind(socket_, &own_) == 0);
  REQUIRE(enet_socket_get_address(socket_, &own_) == 0);
}

void UdpRelay::Pump() {
  for (;;) {
    std::vector<uint8_t> bytes(ENET_PROTOCOL_MAXIMUM_MTU);
    ENetBuffer buffer{bytes.data(), bytes.size()};
    ENetAddress from{};
    const int size = enet_socket_receive(socket_, &from, &buffer, 1);
    if (size <= 0) break;
    bytes.resize(static_cast<size_t>(size));
    const bool from_server = from.port == server_.port;
    if (!from_server) client_ = from;
    if (bytes.size() > max_datagram_bytes) {
      ++dropped;
    } else {
      held_.push_back({ReadClock() + one_way_delay, from_server ? client_ : server_, std::move(bytes)});
    }
  }
  for (; !held_.empty() && held_.front().due <= ReadClock(); held_.pop_front())
    Send(held_.front().to, held_.front().bytes);
}

void UdpRelay::SendJunk(size_t bytes) const { Send(server_, std::vector<uint8_t>(bytes)); }

void UdpRelay::Send(const ENetAddress& to, std::vector<uint8_t> bytes) const {
  const ENetBuffer buffer{bytes.data(), bytes.size()};
  enet_socket_send(socket_, &to, &buffer, 1);
}

}  // namespace throng
