// A seeded network on virtual time, whose links have delay, jitter, loss, duplication, a speed and a queue.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "common/base/random.h"
#include "protocol/transport/transport.h"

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

  // For a test that needs something particular lost: a message of a SimulatedNetwork, or a datagram of ENet.
  std::function<bool(Channel, Bytes)> drop;
  std::function<bool(Bytes)> drop_datagram;
};

// Between a connecting endpoint and its server. It may be changed at any time.
struct Link {
  Faults up;
  Faults down;
  // As the server sees the client. Changing it cuts off the connections that were made before.
  uint16_t port = 1;

  static Link Symmetric(Duration round_trip, double loss = 0, Duration jitter = {}, double duplication = 0) {
    const Faults each_way{round_trip / 2, jitter, loss, duplication};
    return {each_way, each_way};
  }
};

// One way of a link, with its queue.
class Line {
 public:
  bool LosesNext(const Faults& faults, Instant now, Random& random) const {
    return random.Chance(faults.loss) || free_at_ - now > faults.buffer;
  }

  // Queues a datagram that is not lost. Returns how many copies of it arrive.
  int Queue(const Faults& faults, size_t wire_bytes, Instant now, Random& random) {
    if (faults.kbit_per_second > 0)
      free_at_ = std::max(free_at_, now) + Duration{wire_bytes * 8000 / faults.kbit_per_second};
    return random.Chance(faults.duplication) ? 2 : 1;
  }

  // Of a copy of the datagram that was queued last.
  Instant DrawArrival(const Faults& faults, Instant now, Random& random) const {
    return std::max(now, free_at_) + faults.delay +
           FromSeconds(ToSeconds(faults.jitter) * random.Between(-1, 1));
  }

 private:
  Instant free_at_;  // when all that was queued will have left
};

class VirtualNetwork {
 public:
  VirtualNetwork(uint64_t seed, Instant start) : random_(seed), now_(start) {}
  VirtualNetwork(const VirtualNetwork&) = delete;
  VirtualNetwork& operator=(const VirtualNetwork&) = delete;
  virtual ~VirtualNetwork() = default;

  // Transports last as long as the network, and so must a link. Those that listen on one port take turns.
  virtual Transport& Listen(uint16_t port) = 0;
  virtual Transport& Open(const Link& link) = 0;

  Instant Now() const { return now_; }
  void AdvanceTo(Instant now) { now_ = now; }

 protected:
  Random& Dice() { return random_; }

 private:
  Random random_;
  Instant now_;
};

}  // namespace throng
