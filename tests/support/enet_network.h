// Real ENet on a virtual network, with the daemon's batching on the server's side and the library's plain
// sockets on the clients'. A program that links this has its datagram calls and ENet's clock replaced, so it
// can use no real UDP socket. There is one such network at a time.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "protocol/transport/simulated/virtual_network.h"

namespace throng {

class EnetNetwork final : public VirtualNetwork {
 public:
  struct Datagram {
    Address from;
    std::vector<uint8_t> bytes;
  };

  EnetNetwork(uint64_t seed, Instant start);
  ~EnetNetwork() override;

  // For HarnessOptions.
  static std::unique_ptr<VirtualNetwork> Make(uint64_t seed, Instant start);
  static EnetNetwork& Current();

  Transport& Listen(uint16_t port) override;
  Transport& Open(const Link& link) override;

  // As when the machine's time is set. Only ENet reads that clock.
  void StepWallClock(Duration step) { wall_clock_lead_ += step; }

  // What the replaced functions call.
  Instant WallClock() const { return Now() + wall_clock_lead_; }
  void Send(int socket, Address to, Bytes bytes);
  std::optional<Datagram> Take(int socket);

 private:
  struct Socket {
    Address address;
    std::unique_ptr<Transport> transport;
    std::multimap<Instant, Datagram> arriving;

    // Of a client.
    const Link* link = nullptr;
    std::map<uint16_t, Socket*> servers;  // by port: the listener that the kernel steers it to
    Line up;
    Line down;
  };

  Socket& AddSocket(Address address, const Link* link);
  Socket* FindServer(Address address);

  std::vector<std::unique_ptr<Socket>> sockets_;
  size_t connections_ = 0;
  Duration wall_clock_lead_{};
};

}  // namespace throng
