#include "protocol/transport/websocket/beast_transport.h"

namespace throng {
namespace {

constexpr Duration kDeadlineInterval = std::chrono::milliseconds(100);

// Of completions in one round, so that a flood cannot keep the thread.
constexpr size_t kStepsPerSocket = 32;
constexpr size_t kSpareSteps = 1024;

}  // namespace

BeastTransport::Entry& BeastTransport::AddSocket(
    TcpSocket socket, std::function<std::optional<UpgradeRefusal>(Entry&, const UpgradeRequest&)> judge) {
  const auto entry = entries_.emplace(entries_.end());
  entry->deadline = Now() + kHandshakeLimit;
  const auto with_peer = [entry](auto act) {
    return [entry, act](auto... arguments) {
      if (entry->peer) act(*entry->peer, arguments...);
    };
  };
  entry->socket = std::make_unique<BeastSocket>(
      std::move(socket),
      BeastSocket::Hooks{
          .judge = [entry, judge = std::move(judge)](
                       const UpgradeRequest& request) { return judge(*entry, request); },
          .on_open = [this, entry] { Open(*entry); },
          .on_message = with_peer([this](PeerId peer, Bytes message) { OnMessage(peer, message); }),
          .on_ping = with_peer([this](PeerId peer) { CountMessage(peer); }),
          .on_fault = with_peer([this](PeerId peer, DisconnectReason reason) { Fail(peer, reason); }),
          .on_close =
              [this, entry](int code) {
                if (entry->peer) {
                  by_peer_[IndexOf(*entry->peer)] = nullptr;
                  OnClose(*entry->peer, code);
                }
                entries_.erase(entry);
              }});
  return *entry;
}

void BeastTransport::Attach(Entry& entry, PeerId peer) {
  if (IndexOf(peer) >= by_peer_.size()) by_peer_.resize(IndexOf(peer) + 1);
  by_peer_[IndexOf(peer)] = &entry;
  entry.peer = peer;
}

void BeastTransport::Open(Entry& entry) {
  entry.deadline.reset();
  if (entry.peer) return OnOpen(*entry.peer);
  const std::optional<PeerId> peer = Accept();
  peer ? Attach(entry, *peer) : entry.socket->Abort();
}

void BeastTransport::Admit(PeerId peer) {
  Entry* entry = by_peer_[IndexOf(peer)];
  if (entry == nullptr) return;
  entry->stranger.reset();
  entry->socket->Admit();
}

void BeastTransport::ServeSockets() {
  for (size_t steps = kStepsPerSocket * entries_.size() + kSpareSteps; steps > 0 && io_.poll_one() > 0;)
    --steps;
  if (Now() < next_sweep_) return;
  next_sweep_ = Now() + kDeadlineInterval;
  for (Entry& entry : entries_) {
    if (entry.deadline && Now() >= *entry.deadline) entry.socket->Abort();
  }
}

void BeastTransport::WriteSocket(PeerId peer, std::vector<uint8_t> message) {
  by_peer_[IndexOf(peer)]->socket->Write(std::move(message));
}

void BeastTransport::CloseSocket(PeerId peer, int code) {
  Entry& entry = *by_peer_[IndexOf(peer)];
  entry.deadline = Now() + kCloseLimit;
  entry.socket->Close(code);
}

}  // namespace throng
