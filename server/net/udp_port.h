// Opens the server's one UDP port as a transport for each shard.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/result.h"
#include "protocol/transport.h"

namespace throng {

struct UdpPort {
  std::vector<std::unique_ptr<Transport>> transports;
  uint16_t port = 0;
  int receive_buffer_bytes = 0;  // as the kernel granted it
};

// Port 0 picks a free one. Fails if any other socket holds the port, another daemon's included.
Result<UdpPort> OpenUdpPort(const std::string& address, uint16_t port, int shards, int max_clients);

}  // namespace throng
