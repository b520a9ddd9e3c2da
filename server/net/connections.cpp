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

void Connections::Begin(Instant now, FrameNumber next_frame) {
  now_ = now;
  next_frame_ = next_frame;
  status_ = parts_.world.Status();
  if (status_.ending && !closed_) Close(*status_.ending);
  if (!status_.is_cut_off) return;
  // A client that waits to enter takes keep-alives for progress, so it would not look elsewhere by itself.
  for (Connection& connection : by_peer_) {
    if (connection.player && connection.wants_world && connection.stage != Stage::kDownloading &&
        !connection.IsPlaying())
      Evict(connection, {DisconnectReason::kTimeout});
  }
}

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
  ++open_;
  // A client that tries to resume takes a shutdown for the end of its world, of which an edge cannot be sure.
  if (status_.IsOnEdge() && status_.edges->must_move) return Drop(connection, DisconnectReason::kDraining);
  if (status_.is_cut_off || status_.ending) return Evict(connection, {DisconnectReason::kTimeout});
  if (closed_) Drop(connection, *closed_);
}

void Connections::Admit(Connection& connection, const message::Hello& hello) {
  if (status_.is_draining) return Drop(connection, DisconnectReason::kDraining);
  connection.stage = Stage::kAsking;
  connection.geometries = hello.geometries;
  parts_.world.Ask({connection.id, seat_request::Admit{hello.token}});
}

void Connections::Take(Connection& connection, const seat_answer::Admitted& admitted) {
  if (connection.stage != Stage::kAsking) return;
  connection.player = admitted.ticket.player;
  connection.account = admitted.account;
  parts_.transport.Admit(connection.Peer());
  connection.stage = Stage::kDownloading;
  std::vector<StreamMessage> first;
  if (status_.allows_resuming) first.push_back(Share(admitted.ticket));
  if (status_.IsOnEdge()) first.push_back((connection.edges = status_.edges)->For(connection.id));
  connection.download_bytes = parts_.joins.StartDownload(
      connection.id, std::move(first), std::exchange(connection.geometries, {}), next_frame_);
}

void Connections::Claim(Connection& connection, const message::Resume& resume) {
  connection.stage = Stage::kAsking;
  connection.player = resume.player;
  connection.kept = resume.kept;
  connection.wants_world = true;
  parts_.world.Ask({connection.id, seat_request::Claim{resume}});
}

void Connections::Take(Connection& connection, const seat_answer::Claimed& /*claimed*/) {
  if (connection.stage != Stage::kAsking) return;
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
  TakeAnswers();
  while (const std::optional<ConnectionId> id = parts_.joins.TakeEntry()) Enter(by_peer_[id->index]);
  RepeatFarewells();
  if (now_ >= next_expiry_check_) ExpireLoading();
}

void Connections::TakeAnswers() {
  for (SeatAnswer& answer : parts_.world.TakeAnswers(shard_, next_frame_)) {
    if (Connection* connection = Find(answer.connection))
      std::visit([&](auto& body) { Take(*connection, body); }, answer.body);
  }
}

void Connections::Enter(Connection& connection) {
  parts_.world.Ask({connection.id, seat_request::Enter{}});
  connection.stage == Stage::kClaiming ? TakeAnswers() : ExpectView(connection, std::nullopt);
}

void Connections::Take(Connection& connection, seat_answer::TookOver& seat) {
  if (connection.stage != Stage::kClaiming) return;
  connection.account = std::move(seat.account);
  connection.arrived = connection.handled = connection.confirmed =
      std::max(seat.progress.handled, kMessagesOfJoin);
  connection.resumes = seat.resumes;
  ExpectView(connection, {{static_cast<uint32_t>(connection.handled), connection.kept,
                           std::move(seat.progress.handover)}});
}

void Connections::ExpectView(Connection& connection, std::optional<Arrival::Resume> resume) {
  connection.stage = Stage::kEntering;
  connection.view = parts_.replicator.Expect({connection.player, connection.resumes, connection.Peer(),
                                              connection.download_bytes, std::move(resume)});
  by_player_[connection.player] = connection.Peer();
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
          reason == DisconnectReason::kTimeout && connection.stage != Stage::kDownloading &&
              (connection.stage != Stage::kAsking || connection.player));
  connection.stage = Stage::kFree;
}

void Connections::Evict(Connection& connection, const Farewell& farewell, const std::string& cause) {
  if (farewell.reason != DisconnectReason::kTimeout) return Dismiss(connection, farewell, cause);
  if (!connection.IsOpen()) return;
  ++disconnects_[IndexOf(farewell.reason)];
  Release(connection, farewell.reason, true);
  parts_.transport.Disconnect(connection.Peer(), farewell.reason);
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
  for (Connection& connection : by_peer_) Evict(connection, {reason});
}

void Connections::Warn(const Connection& connection, DisconnectReason reason, const std::string& cause) {
  if (reason == DisconnectReason::kShutdown || !warnings_.Admit(now_)) return;

  spdlog::warn("dropped client {}{}: {}{}{}", NameOf(connection),
               connection.account.empty() ? "" : " of " + Quote(connection.account), NameOf(reason),
               cause.empty() ? "" : ": ", cause);
}

// Gives back all that the connection holds. On an edge no view outlives it: the world keeps what the next one
// needs.
void Connections::Release(Connection& connection, DisconnectReason reason, bool may_resume) {
  open_ -= connection.IsOpen() ? 1 : 0;
  const Stage stage = std::exchange(connection.stage, Stage::kClosing);
  if (stage < Stage::kAsking || stage > Stage::kPlaying) return;
  seat_request::Close close{reason, may_resume, {connection.handled}};
  connection.edges = nullptr;
  if (stage < Stage::kEntering) {
    parts_.joins.Remove(connection.id);
  } else {
    by_player_.erase(connection.player);
    if (may_resume && status_.allows_resuming && !status_.IsOnEdge()) {
      close.progress.handover = parts_.replicator.Suspend(connection.view);
    } else {
      parts_.replicator.Close(connection.view);
    }
  }
  parts_.commands.Flush();
  parts_.world.Ask({connection.id, std::move(close)});
}

}  // namespace throng
