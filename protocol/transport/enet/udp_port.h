// Opens the server's one UDP port as a transport for each shard.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/base/result.h"
#include "protocol/transport/enet/enet_transport.h"

namespace throng {

struct UdpPort {
  std::vector<std::unique_ptr<Transport>> transports;
  uint16_t port = 0;
  size_t buffered_clients = 0;  // how many can each send a datagram at once, and none is dropped
};

// Port 0 picks a free one. Fails if any other socket holds the port, another daemon's included.
// The smaller the buffers that the kernel grants, the more sockets share the port.
Result<UdpPort> OpenUdpPort(const std::string& address, uint16_t port, int shards, int max_clients,
                            int wanted_buffer_bytes = kWantedSocketBufferBytes);

}  // namespace throng
