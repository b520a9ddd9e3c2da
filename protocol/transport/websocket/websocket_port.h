// Opens the server's TCP port for browsers, as a transport for each of their shards.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "protocol/transport/transport.h"
#include "protocol/transport/websocket/tls_identity.h"
#include "protocol/transport/websocket/websocket_access.h"

namespace throng {

// A shard keeps this many sockets that have yet to become WebSockets. One more pushes the oldest out.
inline constexpr size_t kMaxUpgrading = 1024;

struct WebSocketOptions {
  std::vector<std::string> addresses;
  std::string spare_address;  // left out without a word if the machine lacks it
  uint16_t port = 0;          // 0 picks a free one
  int shards = 1;
  size_t max_sockets = 0;  // of all shards together
  WebSocketAccess access;
  std::shared_ptr<const TlsIdentity> identity;  // null for no TLS
  // Any shard may call it, a few times a second at most.
  std::function<void(const std::string&)> warn = [](const std::string& /*line*/) {};
};

struct WebSocketPort {
  std::vector<std::unique_ptr<Transport>> transports;
  uint16_t port = 0;
  std::vector<std::string> urls;
};

Result<WebSocketPort> OpenWebSocketPort(const WebSocketOptions& options);

}  // namespace throng
