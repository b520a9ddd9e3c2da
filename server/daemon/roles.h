// The run of a process in each of its roles. It returns when it is time to exit.
#pragma once

#include "server/cluster/nats_broker.h"
#include "server/daemon/supervisor.h"

namespace throng {

struct Process {
  const SettingSources& sources;
  LiveSettings& live;
  KeyRing& keys;
  Logging& logging;
  Supervisor& supervisor;
  NatsBroker* broker;  // null for a whole server
};

// A whole server, or a world.
Result<> RunServer(const Process& process);
Result<> RunEdge(const Process& process);

inline uint64_t RandomId() { return std::bit_cast<std::array<uint64_t, 4>>(RandomKey()).front(); }

inline std::string DescribeKey(const Key& public_key, const AuthOptions& auth) {
  return "server key " + ToHex(public_key) +
         (auth.server_key ? "" : " (for this start only: there is no Auth.ServerKeyFile)");
}

}  // namespace throng
