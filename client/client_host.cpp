#include "client/client_host.h"

#include "client/connection/session.h"
#include "common/base/text.h"
#include "protocol/sealing/sealed_transport.h"
#include "protocol/transport/enet/enet_transport.h"

namespace throng {
namespace {

constexpr uint16_t kDefaultPort = 7777;

}  // namespace

Result<std::unique_ptr<ClientHost>> ClientHost::Open(size_t max_clients) {
  Result<EnetHost> socket = CreateEnetHost(max_clients, HostRole::kClient);
  if (!socket) return socket.GetError();
  std::vector<EnetHost> sockets;
  sockets.push_back(std::move(*socket));
  auto transport = std::make_unique<EnetTransport>(std::move(sockets));
  auto host = std::make_unique<ClientHost>(*transport);
  host->own_transport_ = std::move(transport);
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

  const std::optional<PeerId> peer = transport_->Connect(server, key);
  if (!peer) return Error{"the host has no room for another client"};
  Session& session = *sessions_.emplace_back(std::make_unique<Session>(*transport_, *peer, options));
  if (IndexOf(*peer) >= by_peer_.size()) by_peer_.resize(IndexOf(*peer) + 1);
  by_peer_[IndexOf(*peer)] = &session;
  return &clients_.emplace_back(session);
}

// A leave waits for its acknowledgements, and the server would count any other reason as a fault.
void ClientHost::Abandon() {
  for (Client& client : clients_) client.Leave();
  transport_->Flush();
  for (size_t peer = 0; peer < by_peer_.size(); ++peer) {
    if (by_peer_[peer] != nullptr && by_peer_[peer]->State() == ClientState::kLeaving)
      transport_->Disconnect(static_cast<PeerId>(peer), DisconnectReason::kShutdown);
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
  for (const auto& session : sessions_) session->EndUpdate();
  transport_->Flush();
}

}  // namespace throng
