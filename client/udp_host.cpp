// The ways to open a host over UDP.
#include <algorithm>

#include "client/client_host.h"
#include "common/base/text.h"
#include "protocol/transport/enet/enet_transport.h"

namespace throng {
namespace {

constexpr uint16_t kDefaultPort = 7777;

Result<std::unique_ptr<Transport>> OpenUdpTransport(size_t max_clients) {
  Result<EnetHost> socket = CreateEnetHost(ClientHost::ConnectionsFor(max_clients), HostRole::kClient);
  if (!socket) return socket.GetError();
  std::vector<EnetHost> sockets;
  sockets.push_back(std::move(*socket));
  return std::unique_ptr<Transport>(std::make_unique<EnetTransport>(std::move(sockets)));
}

}  // namespace

size_t ClientHost::ConnectionsFor(size_t clients) {
  constexpr size_t kSpare = 5;
  return clients == 0 ? 0 : std::max(clients, std::min(3 * clients + kSpare, kMaxPeersPerHost));
}

Result<std::unique_ptr<ClientHost>> ClientHost::Open(size_t max_clients) {
  Result<std::unique_ptr<Transport>> transport = OpenUdpTransport(max_clients);
  if (!transport) return transport.GetError();
  auto host = std::make_unique<ClientHost>(std::move(*transport));
  host->max_clients_ = max_clients;
  return host;
}

Result<Address> ClientHost::Resolve(const std::string& server) {
  const size_t colon = server.find(':');
  if (colon == std::string::npos) return ResolveAddress(server, kDefaultPort);
  const uint16_t port = ParseWhole<uint16_t>(std::string_view(server).substr(colon + 1)).value_or(0);
  if (port == 0)
    return Error{Quote(server) + " is not HOST:PORT, with an IPv4 host and a port from 1 to 65535"};
  return ResolveAddress(server.substr(0, colon), port);
}

Result<Route> OpenRoute(const std::string& server) {
  const Result<Address> address = ClientHost::Resolve(server);
  if (!address) return address.GetError();
  Result<std::unique_ptr<Transport>> transport = OpenUdpTransport(1);
  if (!transport) return Error{transport.GetError().message, true};
  return Route{std::move(*transport), *address};
}

}  // namespace throng
