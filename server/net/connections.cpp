#include "server/net/connections.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "common/base/text.h"

namespace throng {
namespace {

constexpr Duration kExpiryCheckInterval = std::chrono::milliseconds(250);
constexpr Duration kFarewellInterval = std::chrono::milliseconds(100);

// Hello and EnterWorld, which a Resume stands for.
constexpr int64_t kMessagesOfJoin = 2;

std::string NameOf(const Connection& connection) {
  return NameOf(connection.player ? connection.player.first : connection.id);
}

// A client may name any reason, but some are only the server's to give.
DisconnectReason ReasonOf(const TransportEvent& disconnect) {
  const bool is_fault =
      disconnect.reason >= DisconnectReason::kVersion && disconnect.reason <= DisconnectReason::kTooSlow;
  const bool is_known = is_fault || disconnect.reason == DisconnectReason::kTimeout ||
                        disconnect.reason == DisconnectReason::kWrongServerKey;
  return is_known ? disconnect.reason : DisconnectReason::kLeft;
}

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
  Release(connection, DisconnectReason::kTimeout, true);
  const uint32_t generation = std::max(connection.id.generation + 1, 1U);
  connection = {.id = {shard_, static_cast<uint16_t>(peer), generation}, .stage = Stage::kConnected};
  if (closed_) Drop(connection, *closed_);
}

void Connections::Admit(Connection& connection, const message::Hello& hello, FrameNumber now) {
  const Admission::Decision decision = parts_.admission.Admit(connection.id, hello.token);
  if (decision.refusal) return Drop(connection, *decision.refusal, decision.cause);

  connection.player = decision.ticket.player;
  connection.account = decision.account;
  parts_.transport.Admit(connection.Peer());
  connection.stage = Stage::kDownloading;
  connection.download_bytes = parts_.joins.StartDownload(
      connection.id, parts_.seats.AllowsResuming() ? Share(decision.ticket) : nullptr, hello.geometries, now);
}

void Connections::Claim(Connection& connection, const message::Resume& resume) {
  if (const std::optional<Farewell> refusal = parts_.seats.Claim(connection.id, resume))
    return Dismiss(connection, *refusal, {});
  connection.player = resume.player;
  connection.kept = resume.kept;
  connection.wants_world = true;
  connection.stage = Stage::kClaiming;
  parts_.transport.Admit(connection.Peer());
  parts_.joins.QueueEntry(connection.id);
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
  parts_.transport.SetSilenceLimit(connection.Peer(), kLoadingLimit + kSilenceLimit);
}

void Connections::QueueEntry(Connection& connection) {
  connection.stage = Stage::kQueued;
  parts_.transport.SetSilenceLimit(connection.Peer(), kSilenceLimit);
  parts_.joins.QueueEntry(connection.id);
}

void Connections::Advance() {
  for (const auto& [id, farewell] : parts_.seats.TakeEvictions(shard_)) {
    Connection* evicted = Find(id);
    if (evicted == nullptr) continue;
    if (farewell.reason == DisconnectReason::kTimeout) {
      ++disconnects_[IndexOf(farewell.reason)];
      Release(*evicted, farewell.reason, true);
      parts_.transport.Disconnect(evicted->Peer(), farewell.reason);
    } else {
      Dismiss(*evicted, farewell, {});
    }
  }
  std::vector<ConnectionId> too_early;
  while (const std::optional<ConnectionId> id = parts_.joins.TakeEntry()) {
    if (!Enter(by_peer_[id->index])) too_early.push_back(*id);
  }
  for (const ConnectionId id : too_early) parts_.joins.QueueEntry(id);
  RepeatFarewells();
  if (now_ >= next_expiry_check_) ExpireLoading();
}

// Returns false while the player's last connection has yet to let go of the seat.
bool Connections::Enter(Connection& connection) {
  Arrival arrival{connection.player, 0, connection.Peer(), connection.download_bytes};
  if (connection.stage == Stage::kClaiming) {
    std::optional<Seats::Takeover> seat = parts_.seats.TakeOver(connection.player, connection.id);
    if (!seat) return false;
    connection.account = std::move(seat->account);
    connection.arrived = connection.handled = std::max(seat->progress.handled, kMessagesOfJoin);
    connection.resumes = arrival.resumes = seat->resumes;
    arrival.resume = {static_cast<uint32_t>(connection.handled), connection.kept,
                      std::move(seat->progress.handover)};
  } else {
    parts_.seats.Enter(connection.player);
  }
  connection.stage = Stage::kEntering;
  connection.view = parts_.replicator.Expect(std::move(arrival));
  by_player_[connection.player] = connection.Peer();
  return true;
}

void Connections::Follow(const FrameEvents& events) {
  const auto connection_of = [this](PlayerId player) {
    const auto peer = by_player_.find(player);
    return peer != by_player_.end() ? &by_peer_[IndexOf(peer->second)] : nullptr;
  };
  for (const event::Entered& entry : events.entries) {
    Connection* connection = connection_of(entry.player);
    if (connection == nullptr || connection->resumes != entry.resumes) continue;
    connection->stage = Stage::kPlaying;
    spdlog::debug("client {} has {}", NameOf(entry.player), entry.resumes == 0 ? "joined" : "resumed");
  }
  for (const auto& [player, possession] : events.possessions) {
    if (Connection* connection = connection_of(player)) connection->possession = possession;
  }
}

void Connections::ExpireLoading() {
  next_expiry_check_ = now_ + kExpiryCheckInterval;
  for (Connection& connection : by_peer_) {
    if (connection.stage == Stage::kLoading && now_ - connection.loading_since >= kLoadingLimit)
      Drop(connection, DisconnectReason::kTimeout);
  }
}

// A peer whose handshake failed was never accepted.
void Connections::OnDisconnect(const TransportEvent& disconnect) {
  Connection& connection = At(disconnect.peer);
  const DisconnectReason reason = ReasonOf(disconnect);
  if (connection.stage < Stage::kParting) {
    ++disconnects_[IndexOf(reason)];
    if (reason >= DisconnectReason::kVersion && reason <= DisconnectReason::kTooSlow) {
      Warn(connection, reason, {});
    } else {
      spdlog::debug("client {} has gone: {}", NameOf(connection), NameOf(reason));
    }
  }
  Release(connection, reason,
          reason == DisconnectReason::kTimeout && connection.stage != Stage::kDownloading);
  connection.stage = Stage::kFree;
}

// A disconnect has room for the reason alone.
void Connections::Dismiss(Connection& connection, const Farewell& farewell, const std::string& cause) {
  if (!connection.IsOpen()) return;
  ++disconnects_[IndexOf(farewell.reason)];
  Warn(connection, farewell.reason, cause);
  Release(connection, farewell.reason, false);
  if (farewell.text.empty()) return parts_.transport.Disconnect(connection.Peer(), farewell.reason);
  connection.stage = Stage::kParting;
  partings_.push_back({connection.id, farewell, now_ + kPartingLimit, now_});
}

void Connections::RepeatFarewells() {
  for (Parting& parting : partings_) {
    Connection& connection = by_peer_[parting.connection.index];
    if (connection.id != parting.connection || connection.stage != Stage::kParting) continue;
    if (now_ >= parting.until) {
      connection.stage = Stage::kClosing;
      parts_.transport.Disconnect(connection.Peer(), parting.farewell.reason);
    } else if (now_ >= parting.next_copy) {
      parting.next_copy = now_ + kFarewellInterval;
      parts_.transport.Send(connection.Peer(), Channel::kCalls, EncodeServerMessage(parting.farewell));
    }
  }
  std::erase_if(partings_, [this](const Parting& parting) { return now_ >= parting.until; });
}

void Connections::Close(DisconnectReason reason) {
  closed_ = reason;
  for (Connection& connection : by_peer_) Drop(connection, reason);
}

void Connections::Warn(const Connection& connection, DisconnectReason reason, const std::string& cause) {
  if (reason == DisconnectReason::kShutdown || !warnings_.Admit(now_)) return;
  const bool is_named = connection.account && !connection.account->name.empty();
  spdlog::warn("dropped client {}{}: {}{}{}", NameOf(connection),
               is_named ? " of " + Quote(connection.account->name) : "", NameOf(reason),
               cause.empty() ? "" : ": ", cause);
}

// Gives back all that the connection holds.
void Connections::Release(Connection& connection, DisconnectReason reason, bool may_resume) {
  const Stage stage = std::exchange(connection.stage, Stage::kClosing);
  if (stage < Stage::kClaiming || stage > Stage::kPlaying) return;
  Seats& seats = parts_.seats;
  connection.account = nullptr;
  if (stage < Stage::kEntering) parts_.joins.Remove(connection.id);
  if (stage == Stage::kClaiming) {
    seats.Unclaim(connection.player, connection.id);
    if (!may_resume) seats.End(connection.player, {reason});
    return;
  }

  const bool has_view = stage >= Stage::kEntering;
  if (has_view) by_player_.erase(connection.player);
  parts_.commands.Flush();
  if (may_resume && seats.AllowsResuming())
    return seats.Suspend(
        connection.player,
        {connection.handled, has_view ? parts_.replicator.Suspend(connection.view) : nullptr});
  if (has_view) parts_.replicator.Close(connection.view);
  seats.Release(connection.player, reason);
}

}  // namespace throng
