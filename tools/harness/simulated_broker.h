// A seeded message broker on virtual time, which loses, delays, repeats and partitions.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>

#include "common/base/random.h"
#include "server/cluster/broker.h"

namespace throng {

// Between one process and the broker, both ways. It may be changed at any time.
struct BrokerLink {
  Duration delay{};
  Duration jitter{};  // added to the delay, which reorders messages
  double loss = 0;
  double duplication = 0;
  bool loses_sent = false;
  bool loses_received = false;
  std::function<void(std::string&)> on_received;
};

class SimulatedBroker {
 public:
  class Client final : public Broker {
   public:
    explicit Client(SimulatedBroker& broker) : broker_(broker) {}

    void Subscribe(const std::string& subject) override { subjects_.insert(subject); }
    void Publish(const std::string& subject, std::string bytes) override;
    void Flush() override {}
    std::vector<std::string> Receive() override;
    void Wait(Duration /*limit*/) override {}

    // For good.
    void Disconnect() {
      subjects_.clear();
      arriving_.clear();
    }

    BrokerLink link;

   private:
    SimulatedBroker& broker_;
    std::set<std::string> subjects_;
    std::multimap<Instant, std::string> arriving_;
  };

  SimulatedBroker(uint64_t seed, Instant start) : random_(seed), now_(start) {}

  Client& Connect() { return clients_.emplace_back(*this); }
  void AdvanceTo(Instant now) { now_ = now; }

  bool is_down = false;

 private:
  Random random_;
  Instant now_;
  std::deque<Client> clients_;
};

}  // namespace throng
