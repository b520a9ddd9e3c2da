#include "server/net/connections.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "common/base/text.h"

namespace throng {
namespace {

constexpr Duration kExpiryCheckInterval = std::chrono::milliseconds(250);

}  // namespace

Connection* Connections::Find(PeerId peer) {
  return IndexOf(peer) < by_peer_.size() && by_peer_[IndexOf(peer)].IsOpen() ? &by_peer_[IndexOf(peer)]
                                                                             : nullptr;
}

Connection* Connections::Find(ConnectionId id) {
  return std::as_const(*this).Find(id) != nullptr ? &by_peer_[id.index] : nullptr;
}

const Connection* Connections::Find(ConnectionId id) const {
  const bool is_open =
      id.index < by_peer_.size() && by_peer_[id.index].id == id && by_peer_[id.index].IsOpen();
  return is_open ? &by_peer_[id.index] : nullptr;
}

Connection& Connections::At(PeerId peer) {
  if (IndexOf(peer) >= by_peer_.size()) by_peer_.resize(IndexOf(peer) + 1);
  return by_peer_[IndexOf(peer)];
}

void Connections::Accept(PeerId peer) {
  Connection& connection = At(peer);
  Release(connection);
  const uint32_t generation = std::max(connection.id.generation + 1, 1U);
  connection = {
      .id = {shard_, static_cast<uint16_t>(peer), generation}, .stage = Stage::kConnected, .opened = now_};
  if (closed_) Drop(connection, *closed_);
}

void Connections::Admit(Connection& connection, const std::string& token, FrameNumber now) {
  const Admission::Decision decision = parts_.admission.Admit(connection.id, token);
  if (decision.refusal) return Drop(connection, *decision.refusal, decision.cause);

  connection.account = decision.account;
  parts_.transport.Admit(connection.Peer());
  connection.stage = Stage::kDownloading;
  parts_.joins.StartDownload(connection.id, now);
}

// A client that has no scene to load need not wait for the end of its download to ask.
void Connections::AskForWorld(Connection& connection) {
  if (connection.stage == Stage::kConnected || std::exchange(connection.wants_world, true))
    return Drop(connection, DisconnectReason::kBadMessage);
  if (connection.stage == Stage::kLoading) QueueEntry(connection);
}

void Connections::ServeDownloads(const CodedFrame& coded, int64_t frames) {
  const JoinQueue::Downloads ended = parts_.joins.Serve(coded, frames);
  for (const ConnectionId id : ended.stuck) Drop(by_peer_[id.index], DisconnectReason::kTooSlow);
  for (const ConnectionId id : ended.sent) {
    Connection& connection = by_peer_[id.index];
    connection.wants_world ? QueueEntry(connection) : StartLoading(connection);
  }
}

void Connections::StartLoading(Connection& connection) {
  connection.stage = Stage::kLoading;
  connection.loading_since = now_;
  parts_.transport.SetSilenceLimit(connection.Peer(), kLoadingLimit);
}

void Connections::QueueEntry(Connection& connection) {
  connection.stage = Stage::kQueued;
  parts_.transport.SetSilenceLimit(connection.Peer(), kSilenceLimit);
  parts_.joins.QueueEntry(connection.id);
}

void Connections::Advance() {
  for (const ConnectionId id : parts_.admission.TakeReplaced(shard_)) {
    if (Connection* replaced = Find(id)) Drop(*replaced, DisconnectReason::kReplaced);
  }
  while (const std::optional<ConnectionId> id = parts_.joins.TakeEntry()) {
    Connection& connection = by_peer_[id->index];
    connection.stage = Stage::kEntering;
    parts_.batch.commands.emplace_back(connection.id, command::Join{connection.account});
  }
  if (now_ >= next_expiry_check_) ExpireLoading();
}

void Connections::StartPlaying(const event::Joined& join, const Frame& frame) {
  if (join.connection.shard != shard_) return;
  Connection& connection = by_peer_[join.connection.index];
  if (connection.id != join.connection || connection.stage != Stage::kEntering) return;
  if (!join.pawn)
    return Drop(connection, join.refused ? DisconnectReason::kRefused : DisconnectReason::kServerFull);
  connection.stage = Stage::kPlaying;
  connection.pawn = join.pawn;
  parts_.replicator.Open(connection.id, join.pawn, frame);
  spdlog::debug("client {} has joined as actor {}", NameOf(connection.id), join.pawn.Packed());
}

void Connections::ExpireLoading() {
  next_expiry_check_ = now_ + kExpiryCheckInterval;
  for (Connection& connection : by_peer_) {
    if (connection.stage == Stage::kLoading && now_ - connection.loading_since >= kLoadingLimit)
      Drop(connection, DisconnectReason::kTimeout);
  }
}

// A peer whose handshake failed was never accepted. The reason may be the peer's own word.
void Connections::OnDisconnect(const TransportEvent& disconnect) {
  Connection& connection = At(disconnect.peer);
  const DisconnectReason reason =
      IndexOf(disconnect.reason) < kDisconnectReasons && disconnect.reason != DisconnectReason::kShutdown
          ? disconnect.reason
          : DisconnectReason::kLeft;
  if (connection.stage != Stage::kClosing) {
    ++disconnects_[IndexOf(reason)];
    if (reason >= DisconnectReason::kVersion && reason <= DisconnectReason::kTooSlow) {
      Warn(connection, reason, {});
    } else {
      spdlog::debug("client {} has gone: {}", NameOf(connection.id), NameOf(reason));
    }
  }
  Release(connection);
  connection.stage = Stage::kFree;
}

void Connections::Drop(Connection& connection, DisconnectReason reason, const std::string& cause) {
  if (!connection.IsOpen()) return;
  ++disconnects_[IndexOf(reason)];
  Warn(connection, reason, cause);
  Release(connection);
  parts_.transport.Disconnect(connection.Peer(), reason);
}

void Connections::Close(DisconnectReason reason) {
  closed_ = reason;
  for (Connection& connection : by_peer_) Drop(connection, reason);
}

void Connections::Warn(const Connection& connection, DisconnectReason reason, const std::string& cause) {
  if (reason == DisconnectReason::kShutdown || !warnings_.Admit(now_)) return;
  const bool is_named = connection.account && !connection.account->name.empty();
  spdlog::warn("dropped client {}{}: {}{}{}", NameOf(connection.id),
               is_named ? " of " + Quote(connection.account->name) : "", NameOf(reason),
               cause.empty() ? "" : ": ", cause);
}

// Gives back all that the connection holds.
void Connections::Release(Connection& connection) {
  const Stage stage = std::exchange(connection.stage, Stage::kClosing);
  if (stage < Stage::kDownloading || stage == Stage::kClosing) return;
  parts_.admission.Release(connection.id, *std::exchange(connection.account, nullptr));
  if (stage < Stage::kEntering) parts_.joins.Remove(connection.id);
  parts_.replicator.Close(connection.id);
  if (stage >= Stage::kEntering) parts_.batch.commands.push_back({connection.id, command::Leave{}});
}

}  // namespace throng
