// A virtual network that stands in for ENet, and is cheap enough for ten thousand clients in one process.
// It packs messages into datagrams as ENet does, and counts the same bytes.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "protocol/transport/simulated/virtual_network.h"

namespace throng {

class SimulatedNetwork final : public VirtualNetwork {
 public:
  SimulatedNetwork(uint64_t seed, Instant start);
  ~SimulatedNetwork() override;

  static std::unique_ptr<VirtualNetwork> Make(uint64_t seed, Instant start) {
    return std::make_unique<SimulatedNetwork>(seed, start);
  }

  Transport& Listen(uint16_t port) override;
  Transport& Open(const Link& link) override;

 private:
  class Endpoint;

  std::vector<std::unique_ptr<Endpoint>> endpoints_;
  std::vector<Endpoint*> listeners_;
  size_t connections_ = 0;
};

}  // namespace throng
