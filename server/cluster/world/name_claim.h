// Keeps two worlds from having one name. Each sends beacons, and the lesser of two gives way.
#pragma once

#include "server/cluster/wire/packet_port.h"

namespace throng {

class NameClaim {
 public:
  // A new world listens for this long before it starts.
  static constexpr Duration kWait = 5 * kHeartbeatInterval;

  // `started` is in seconds since 1970.
  NameClaim(Broker& broker, std::string name, WorldId world, double started);

  // Sends a beacon if one is due.
  void Send(Instant now, bool is_running, bool has_edges);
  void Receive(const packet::Beacon& rival);

  // In place of those two, until the world runs. Returns false once it has waited long enough, or has lost.
  bool Wait(Instant now);

  // Why this world must not go on.
  const std::optional<Error>& Loss() const { return loss_; }

  WorldId World() const { return beacon_.world; }
  const Subjects& GetSubjects() const { return subjects_; }
  PacketPort& Port() { return port_; }

 private:
  void Lose(const std::string& to);

  std::string name_;
  Subjects subjects_{name_};
  PacketPort port_;
  packet::Beacon beacon_;
  std::optional<Instant> first_sent_;
  Instant next_beacon_ = Instant::min();
  std::optional<Error> loss_;
};

}  // namespace throng
