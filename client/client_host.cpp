#include "client/client_host.h"

#include <algorithm>
#include <utility>

#include "client/connection/session.h"
#include "protocol/sealing/sealed_transport.h"

namespace throng {

ClientHost::ClientHost(std::unique_ptr<Transport> transport)
    : own_transport_(std::move(transport)), transport_(std::make_unique<SealedTransport>(*own_transport_)) {}
ClientHost::ClientHost(Transport& transport) : transport_(std::make_unique<SealedTransport>(transport)) {}
ClientHost::~ClientHost() = default;

void ClientHost::Wait(Duration limit) { transport_->Wait(limit); }
Traffic ClientHost::TotalTraffic() const { return transport_->TotalTraffic(); }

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
  Assign(*peer, session);
  return &clients_.emplace_back(session);
}

// A session ignores the peers that it has given up.
void ClientHost::Assign(PeerId peer, Session& session) {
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
    if (const std::optional<PeerId> attempt = session->Peers().Attempt()) Assign(*attempt, *session);
  }
  transport_->Flush();
}

}  // namespace throng
