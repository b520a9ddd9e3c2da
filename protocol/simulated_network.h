// A seeded network on virtual time, with delay, jitter, loss, duplication and reordering.
// It packs messages into datagrams as ENet does, and counts the same bytes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "common/random.h"
#include "protocol/transport.h"

namespace throng {

// What happens to datagrams going one way.
struct Faults {
  Duration delay{};
  Duration jitter{};  // each datagram's delay is within this of `delay`, which reorders them
  double loss = 0;
  double duplication = 0;

  // A line of this speed, unless it is 0, loses what would have to wait for longer than its buffer.
  int kbit_per_second = 0;
  Duration buffer = std::chrono::milliseconds(250);

  // Loses single messages, for a test that needs a particular one lost.
  std::function<bool(Channel, Bytes)> drop;
};

// Between a connecting endpoint and its server. It may be changed at any time.
struct Link {
  Faults up;
  Faults down;

  static Link Symmetric(Duration round_trip, double loss = 0, Duration jitter = {}, double duplication = 0) {
    const Faults each_way{round_trip / 2, jitter, loss, duplication};
    return {each_way, each_way};
  }
};

class SimulatedNetwork {
 public:
  SimulatedNetwork(uint64_t seed, Instant start);
  ~SimulatedNetwork();

  // Transports last as long as the network, and so must a link. Those that listen on one port take turns.
  Transport& Listen(uint16_t port);
  Transport& Open(const Link& link);

  Instant Now() const { return now_; }
  void AdvanceTo(Instant now) { now_ = now; }

 private:
  class Endpoint;

  Random random_;
  Instant now_;
  std::vector<std::unique_ptr<Endpoint>> endpoints_;
  std::vector<Endpoint*> listeners_;
  size_t connections_ = 0;
};

}  // namespace throng
