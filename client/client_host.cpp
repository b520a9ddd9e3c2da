#include "client/client_host.h"

#include <algorithm>
#include <utility>

#include "client/connection/session.h"
#include "common/base/text.h"
#include "protocol/sealing/sealed_transport.h"
#include "protocol/transport/enet/enet_transport.h"

namespace throng {
namespace {

constexpr uint16_t kDefaultPort = 7777;

}  // namespace

size_t ClientHost::ConnectionsFor(size_t clients) {
  constexpr size_t kSpare = 6;
  return clients == 0 ? 0 : std::max(clients, std::min(2 * clients + kSpare, kMaxPeersPerHost));
}

Result<std::unique_ptr<ClientHost>> ClientHost::Open(size_t max_clients) {
  Result<EnetHost> socket = CreateEnetHost(ConnectionsFor(max_clients), HostRole::kClient);
  if (!socket) return socket.GetError();
  std::vector<EnetHost> sockets;
  sockets.push_back(std::move(*socket));
  auto transport = std::make_unique<EnetTransport>(std::move(sockets));
  auto host = std::make_unique<ClientHost>(*transport);
  host->own_transport_ = std::move(transport);
  host->max_clients_ = max_clients;
  return host;
}

ClientHost::ClientHost(Transport& transport) : transport_(std::make_unique<SealedTransport>(transport)) {}
ClientHost::~ClientHost() = default;

void ClientHost::Wait(Duration limit) { transport_->Wait(limit); }
Traffic ClientHost::TotalTraffic() const { return transport_->TotalTraffic(); }

Result<Address> ClientHost::Resolve(const std::string& server) {
  const size_t colon = server.find(':');
  if (colon == std::string::npos) return ResolveAddress(server, kDefaultPort);
  const double port = ParseNumber(server.substr(colon + 1)).value_or(0);
  if (port < 1 || port > UINT16_MAX || port != static_cast<uint16_t>(port)) {
    return Error{Quote(server) + " is not HOST:PORT, with an IPv4 host and a port from 1 to 65535"};
  }
  return ResolveAddress(server.substr(0, colon), static_cast<uint16_t>(port));
}

Result<Client*> ClientHost::Connect(Address server, const ClientOptions& options) {
  const std::optional<Key> key = ParseKey(options.server_key);
  if (!key && !options.server_key.empty()) return Error{"the server key is not 64 hexadecimal digits"};
  if (!key && !options.token.empty() && !server.IsLoopback())
    return Error{"a token goes to an address other than loopback only with the server's key"};
  if (options.token.size() > kMaxTokenBytes)
    return Error{"the token is longer than " + std::to_string(kMaxTokenBytes) + " bytes"};

  const auto is_live = [](const auto& session) { return session->State() != ClientState::kDisconnected; };
  const bool has_room = sessions_.size() < max_clients_ ||
                        std::cmp_less(std::ranges::count_if(sessions_, is_live), max_clients_);
  const std::optional<PeerId> peer = has_room ? transport_->Connect(server, key) : std::nullopt;
  if (!peer) return Error{"the host has no room for another client"};
  Session& session = *sessions_.emplace_back(std::make_unique<Session>(*transport_, server, *peer, options));
  Route(*peer, session);
  return &clients_.emplace_back(session);
}

// A session ignores the peers that it has given up.
void ClientHost::Route(PeerId peer, Session& session) {
  if (IndexOf(peer) >= by_peer_.size()) by_peer_.resize(IndexOf(peer) + 1);
  by_peer_[IndexOf(peer)] = &session;
}

// A leave waits for its acknowledgements, and the server would count any other reason as a fault.
void ClientHost::Abandon() {
  for (Client& client : clients_) client.Leave();
  transport_->Flush();
  for (const auto& session : sessions_) {
    if (const std::optional<PeerId> peer = session->Peers().Peer();
        peer && session->State() == ClientState::kLeaving)
      transport_->Disconnect(*peer, DisconnectReason::kShutdown);
  }
  transport_->Flush();
}

void ClientHost::Update(Instant now) {
  for (const auto& session : sessions_) session->BeginUpdate(now);
  transport_->Receive(now);
  while (const std::optional<TransportEvent> event = transport_->Poll()) {
    Session* session = IndexOf(event->peer) < by_peer_.size() ? by_peer_[IndexOf(event->peer)] : nullptr;
    if (session != nullptr) session->Handle(*event);
  }
  for (const auto& session : sessions_) {
    session->EndUpdate();
    if (const std::optional<PeerId> attempt = session->Peers().Attempt()) Route(*attempt, *session);
  }
  transport_->Flush();
}

}  // namespace throng
