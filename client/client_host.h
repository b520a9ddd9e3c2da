// One socket and the clients on it. A game has one client; a load test has many.
// The library starts no thread and reads no clock of its own: everything happens inside Update.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "client/client.h"
#include "protocol/transport/route.h"

namespace throng {

class SealedTransport;

// By this platform's transport: to "host:port" over UDP, or in a browser to a WebSocket's URL. An error that
// may pass is the network's.
Result<Route> OpenRoute(const std::string& server);

class ClientHost {
 public:
  // These three are over UDP, so a browser's build lacks them. They are in udp_host.cpp.
  // A client that resumes has a new connection beside its old ones, which take a while to close.
  static size_t ConnectionsFor(size_t clients);
  static Result<std::unique_ptr<ClientHost>> Open(size_t max_clients = 1);
  // From "host:port", or from "host" for the default port. A name may block on DNS.
  static Result<Address> Resolve(const std::string& server);

  // Over its own transport.
  explicit ClientHost(std::unique_ptr<Transport> transport);

  // Over a transport that outlives the host.
  explicit ClientHost(Transport& transport);
  ~ClientHost();

  // The client lasts as long as the host.
  Result<Client*> Connect(Address server, const ClientOptions& options = {});

  // Receives, applies, and sends. Call it at least 60 times a second, with a steady clock.
  void Update(Instant now);

  // For a host that is about to go: each client leaves with one datagram, and what is unacknowledged may be
  // lost.
  void Abandon();

  // Blocks until something may have arrived.
  void Wait(Duration limit);

  Traffic TotalTraffic() const;

 private:
  void Assign(PeerId peer, Session& session);

  size_t max_clients_ = SIZE_MAX;
  std::unique_ptr<Transport> own_transport_;
  std::unique_ptr<SealedTransport> transport_;
  std::vector<std::unique_ptr<Session>> sessions_;
  std::deque<Client> clients_;
  std::vector<Session*> by_peer_;
};

}  // namespace throng
