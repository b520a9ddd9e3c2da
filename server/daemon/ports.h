// Opens the ports that the settings name.
#pragma once

#include "protocol/transport/enet/udp_port.h"
#include "protocol/transport/websocket/websocket_port.h"
#include "server/admin/http_port.h"
#include "server/auth/key_ring.h"

namespace throng {

struct Ports {
  // A world has neither of these.
  UdpPort udp;
  WebSocketPort browsers;
  std::unique_ptr<HttpPort> admin;
  std::vector<std::string> announcements;  // of all but the UDP port

  // One for each shard.
  std::vector<Transport*> Transports() const;
};

Result<Ports> OpenPorts(const Settings& settings, const KeyRing& keys);

}  // namespace throng
