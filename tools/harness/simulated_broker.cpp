#include "tools/harness/simulated_broker.h"

#include <stdexcept>

namespace throng {

void SimulatedBroker::Client::Publish(const std::string& subject, std::string bytes) {
  if (bytes.size() > kMaxPacketBytes) throw std::length_error("a packet is larger than NATS takes");
  Random& random = broker_.random_;
  if (broker_.is_down || link.loses_sent || random.Chance(link.loss)) return;
  for (Client& to : broker_.clients_) {
    if (!to.subjects_.contains(subject) || to.link.loses_received || random.Chance(to.link.loss)) continue;
    for (int copies = random.Chance(to.link.duplication) ? 2 : 1; copies > 0; --copies) {
      const Duration jitter = FromSeconds(ToSeconds(link.jitter + to.link.jitter) * random.Fraction());
      to.arriving_.emplace(broker_.now_ + link.delay + to.link.delay + jitter, bytes);
    }
  }
}

std::vector<std::string> SimulatedBroker::Client::Receive() {
  std::vector<std::string> arrived;
  while (!arriving_.empty() && arriving_.begin()->first <= broker_.now_) {
    arrived.push_back(std::move(arriving_.extract(arriving_.begin()).mapped()));
    if (link.on_received) link.on_received(arrived.back());
  }
  return arrived;
}

}  // namespace throng
