#include "server/cluster/world/name_claim.h"

#include "common/base/text.h"

namespace throng {

NameClaim::NameClaim(Broker& broker, std::string name, WorldId world, double started)
    : name_(std::move(name)),
      port_(broker),
      beacon_{.seniority = -static_cast<int64_t>(started), .world = world} {
  broker.Subscribe(subjects_.Beacons());
}

void NameClaim::Send(Instant now, bool is_running, bool has_edges) {
  if (now < next_beacon_) return;
  next_beacon_ = now + kHeartbeatInterval;
  first_sent_ = first_sent_.value_or(now);
  beacon_.is_running = is_running;
  beacon_.has_edges = has_edges;
  port_.Send(subjects_.Beacons(), beacon_);
}

void NameClaim::Receive(const packet::Beacon& rival) {
  if (rival.world != beacon_.world && rival > beacon_) Lose("another world");
}

bool NameClaim::Wait(Instant now) {
  const PacketPort::Arrivals arrivals = port_.Receive();
  if (arrivals.other_version)
    Lose("a world of version " + Printable(*arrivals.other_version, kMaxEdgeNameBytes));
  for (const Packet& packet : arrivals.packets) {
    if (const auto* rival = std::get_if<packet::Beacon>(&packet)) Receive(*rival);
  }
  if (loss_) return false;
  Send(now, false, false);
  port_.Flush();
  return now - first_sent_.value_or(now) < kWait;
}

void NameClaim::Lose(const std::string& to) {
  loss_ = Error{to + " on this broker is already named " + Quote(name_) +
                "; stop it, or set another Cluster.Name"};
}

}  // namespace throng
