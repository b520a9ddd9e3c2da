#include "server/net/shard.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "common/base/text.h"
#include "protocol/messages/stream_framing.h"

namespace throng {
namespace {

constexpr Duration kExpiryCheckInterval = std::chrono::milliseconds(250);

}  // namespace

Shard::Shard(uint16_t index, Transport& transport, const Shared& shared)
    : index_(index),
      transport_(transport, shared.admission.Identity(), [this] { return joins_.TakeHandshake(); }),
      feed_(shared.feed),
      admission_(shared.admission),
      joins_(shared.welcome, transport_),
      replicator_(shared.game, transport_, FramedSize(*shared.welcome)),
      next_frame_(shared.first_frame) {}

void Shard::Receive(Instant now) {
  now_ = now;
  transport_.Receive(now);
  while (const std::optional<TransportEvent> event = transport_.Poll()) {
    if (event->kind == TransportEvent::Kind::kConnected) Accept(event->peer);
    if (event->kind == TransportEvent::Kind::kDisconnected) OnDisconnect(*event);
    if (event->kind == TransportEvent::Kind::kReceived && IndexOf(event->peer) < connections_.size())
      Read(connections_[IndexOf(event->peer)], event->channel, event->bytes);
  }
  DropReplaced();
  ForwardEntries();
  if (now >= next_expiry_check_) ExpireLoading();
  room_ = queue_.Offer(batch_);
  if (room_.commands > 0) reserved_used_.clear();
}

bool Shard::Replicate() {
  const FrameFeed::Delivery delivery = feed_.Take(next_frame_);
  if (!delivery.coded) return false;
  const Frame& frame = *delivery.coded->frame;
  const int64_t frames = frame.number + 1 - next_frame_;
  next_frame_ = frame.number + 1;
  epoch_ = delivery.coded->epoch;

  if (delivery.lost_events) {
    for (Connection& connection : connections_) {
      if (connection.stage >= Stage::kEntering) Drop(connection, DisconnectReason::kOverloaded);
    }
  }
  for (const auto& events : delivery.events) {
    for (const event::Joined& join : events->joins) Admit(join, frame);
  }
  for (const ConnectionId slow :
       replicator_.Replicate(delivery, load_.IsOverloaded() || admission_.IsOverloaded())) {
    Drop(connections_[slow.index], DisconnectReason::kTooSlow);
  }
  ServeDownloads(*delivery.coded, frames);
  return true;
}

void Shard::NoteLoad(Duration work) {
  joins_.NoteLoad(work);
  if (load_.Note(work))
    spdlog::warn("shard {} {}", index_,
                 load_.IsOverloaded() ? "is overloaded: it halves the midground's rate" : "has recovered");
  if (join_load_.Note(work))
    spdlog::warn("shard {} {} joins", index_, join_load_.IsOverloaded() ? "refuses" : "again takes");
}

void Shard::Flush() {
  // At least once a frame, for the transport's own pings and resends.
  if (std::exchange(flushed_before_, next_frame_) != next_frame_ || transport_.HasQueued())
    transport_.Flush();
}

void Shard::Close(DisconnectReason reason) {
  closed_ = reason;
  for (Connection& connection : connections_) Drop(connection, reason);
  room_ = queue_.Offer(batch_);
}

bool Shard::HasConnections() const {
  return std::ranges::any_of(connections_, [](const Connection& c) { return c.stage != Stage::kFree; });
}

std::vector<ClientReport> Shard::Clients(ConnectionId only) const {
  std::vector<ClientReport> clients;
  for (const Connection& connection : connections_) {
    if (connection.account && (!only || connection.id == only))
      clients.push_back({connection.id, connection.account, connection.pawn, now_ - connection.opened});
  }
  return clients;
}

bool Shard::Kick(ConnectionId id) {
  if (StageOf(id) == Stage::kFree || StageOf(id) == Stage::kClosing) return false;
  Drop(connections_[id.index], DisconnectReason::kKicked);
  return true;
}

std::optional<ViewReport> Shard::ReportView(ConnectionId id) const {
  if (StageOf(id) != Stage::kPlaying) return std::nullopt;
  return replicator_.Report(id, feed_.Newest());
}

ShardStats Shard::Stats() const {
  return {transport_.TotalTraffic(), replicator_.BytesSent(), replicator_.UpdateAges(), disconnects_};
}

Shard::Stage Shard::StageOf(ConnectionId id) const {
  return id.index < connections_.size() && connections_[id.index].id == id ? connections_[id.index].stage
                                                                           : Stage::kFree;
}

void Shard::Accept(PeerId peer) {
  if (IndexOf(peer) >= connections_.size()) connections_.resize(IndexOf(peer) + 1);
  Connection& connection = connections_[IndexOf(peer)];
  Release(connection);
  const uint32_t generation = std::max(connection.id.generation + 1, 1U);
  connection = {
      .id = {index_, static_cast<uint16_t>(peer), generation}, .stage = Stage::kConnected, .opened = now_};
  if (closed_) Drop(connection, *closed_);
}

// A peer whose handshake failed was never accepted. The reason may be the peer's own word.
void Shard::OnDisconnect(const TransportEvent& disconnect) {
  if (IndexOf(disconnect.peer) >= connections_.size()) connections_.resize(IndexOf(disconnect.peer) + 1);
  Connection& connection = connections_[IndexOf(disconnect.peer)];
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

void Shard::Read(Connection& connection, Channel channel, Bytes bytes) {
  if (connection.stage == Stage::kFree || connection.stage == Stage::kClosing) return;
  if (channel != Channel::kEvents && !connection.unreliable.Admit(now_))
    return Drop(connection, DisconnectReason::kFlooding);
  if (channel == Channel::kInput) {
    if (!connection.inputs.Admit(now_)) return;
    if (const std::optional<message::Input> input = DecodeInput(bytes)) return Handle(connection, *input);
  } else if (channel == Channel::kEvents) {
    if (++connection.arrived <= connection.handled) return;
    if (!connection.messages.Admit(now_)) return Drop(connection, DisconnectReason::kFlooding);
    ++connection.handled;
    if (std::optional<ClientMessage> message = DecodeClientMessage(bytes)) {
      return std::visit([&](auto& body) { Handle(connection, std::move(body)); }, *message);
    }
  } else if (channel == Channel::kCalls) {
    if (!connection.calls.Admit(now_) || batch_.commands.size() >= room_.commands) return;
    std::optional<ClientMessage> message = DecodeClientMessage(bytes);
    if (auto* call = message ? std::get_if<message::Call>(&*message) : nullptr)
      return Handle(connection, std::move(*call));
  }
  Drop(connection, DisconnectReason::kBadMessage);
}

void Shard::Handle(Connection& connection, const message::Hello& hello) {
  if (connection.stage != Stage::kConnected) return Drop(connection, DisconnectReason::kBadMessage);
  if (join_load_.IsOverloaded() || admission_.IsOverloaded())
    return Drop(connection, DisconnectReason::kOverloaded);
  const Admission::Decision decision = admission_.Admit(connection.id, hello.token);
  if (decision.refusal) return Drop(connection, *decision.refusal, decision.cause);

  connection.account = decision.account;
  transport_.Admit(connection.Peer());
  connection.stage = Stage::kDownloading;
  joins_.StartDownload(connection.id, next_frame_);
}

// A client that has no scene to load need not wait for the end of its download to ask.
void Shard::Handle(Connection& connection, const message::EnterWorld& /*enter*/) {
  if (connection.stage == Stage::kConnected || std::exchange(connection.wants_world, true))
    return Drop(connection, DisconnectReason::kBadMessage);
  if (connection.stage == Stage::kLoading) QueueEntry(connection);
}

void Shard::Handle(Connection& connection, message::Edits writes) {
  for (PackedEdit& write : writes.edits) {
    if (!connection.edits.Admit(now_)) return Drop(connection, DisconnectReason::kFlooding);
    Forward(connection, {connection.id, std::move(write)});
  }
}

void Shard::Handle(Connection& connection, message::Call call) {
  Forward(connection, {connection.id, std::move(call)});
}

void Shard::Handle(Connection& connection, AbilityRequest request) {
  Forward(connection, {connection.id, command::RequestAbility{connection.pawn, std::move(request),
                                                              connection.round_trip.Get()}});
}

void Shard::Handle(Connection& connection, const RelevancyChange& change) {
  if (connection.stage != Stage::kPlaying) return Drop(connection, DisconnectReason::kBadMessage);
  replicator_.Change(connection.id, change, Author::kClient);
}

void Shard::Handle(Connection& connection, const message::Input& input) {
  if (connection.stage < Stage::kQueued) joins_.Acknowledge(connection.id, input.receipt);
  if (connection.stage != Stage::kPlaying) return;
  replicator_.Acknowledge(connection.id, input.receipt);
  connection.round_trip.Receive(input.receipt.levels.foreground, next_frame_ - 1, epoch_, now_);
  if (input.ping)
    transport_.Send(connection.Peer(), Channel::kInput,
                    encoder_.Encode(message::Pong{*input.ping, now_ - epoch_}));

  TakeEarlyRequests(connection, input);
  if (connection.stage != Stage::kPlaying || (input.move_count == 0 && !input.claim)) return;

  const auto count = static_cast<int64_t>(input.move_count);
  const int64_t unseen = connection.newest_move
                             ? Unwrap(input.newest_move, *connection.newest_move) - *connection.newest_move
                             : int64_t{kMaxMovesPerInput};
  if (unseen <= 0) return;
  connection.newest_move = input.newest_move;
  if (input.claim && batch_.commands.size() < room_.commands)
    batch_.commands.push_back(
        {connection.id, command::ClaimPose{connection.pawn, input.newest_move, *input.claim}});
  for (int64_t i = std::max<int64_t>(count - unseen, 0); i < count && batch_.moves.size() < room_.moves;
       ++i) {
    const int64_t age = count - 1 - i;
    batch_.moves.push_back({connection.pawn,
                            {input.moves[i], Wrap(input.newest_move - age), input.checksums[i],
                             Wrap(input.view_frame - age), input.view_lead}});
  }
}

// Only the very next message is taken early, so the stream keeps its order.
void Shard::TakeEarlyRequests(Connection& connection, const message::Input& input) {
  for (const auto& [position, request] : input.requests) {
    if (position != Wrap(connection.handled + 1) || !connection.messages.Admit(now_)) continue;
    ++connection.handled;
    Handle(connection, request);
  }
}

void Shard::Forward(Connection& connection, Command command) {
  if (connection.stage != Stage::kPlaying) return Drop(connection, DisconnectReason::kBadMessage);
  if (batch_.commands.size() >= room_.commands &&
      ++reserved_used_[connection.id] > CommandQueue::kReservedOfClient)
    return Drop(connection, DisconnectReason::kOverloaded);
  batch_.commands.push_back(std::move(command));
}

void Shard::Admit(const event::Joined& join, const Frame& frame) {
  if (join.connection.shard != index_) return;
  Connection& connection = connections_[join.connection.index];
  if (connection.id != join.connection || connection.stage != Stage::kEntering) return;
  if (!join.pawn)
    return Drop(connection, join.refused ? DisconnectReason::kRefused : DisconnectReason::kServerFull);
  connection.stage = Stage::kPlaying;
  connection.pawn = join.pawn;
  replicator_.Open(connection.id, join.pawn, frame);
  spdlog::debug("client {} has joined as actor {}", NameOf(connection.id), join.pawn.Packed());
}

void Shard::ServeDownloads(const CodedFrame& coded, int64_t frames) {
  const JoinQueue::Downloads ended = joins_.Serve(coded, frames);
  for (const ConnectionId id : ended.stuck) Drop(connections_[id.index], DisconnectReason::kTooSlow);
  for (const ConnectionId id : ended.sent) {
    Connection& connection = connections_[id.index];
    connection.wants_world ? QueueEntry(connection) : StartLoading(connection);
  }
}

void Shard::StartLoading(Connection& connection) {
  connection.stage = Stage::kLoading;
  connection.loading_since = now_;
  transport_.SetSilenceLimit(connection.Peer(), kLoadingLimit);
}

void Shard::QueueEntry(Connection& connection) {
  connection.stage = Stage::kQueued;
  transport_.SetSilenceLimit(connection.Peer(), kSilenceLimit);
  joins_.QueueEntry(connection.id);
}

void Shard::ForwardEntries() {
  while (const std::optional<ConnectionId> id = joins_.TakeEntry()) {
    Connection& connection = connections_[id->index];
    connection.stage = Stage::kEntering;
    batch_.commands.push_back({connection.id, command::Join{connection.account}});
  }
}

void Shard::ExpireLoading() {
  next_expiry_check_ = now_ + kExpiryCheckInterval;
  for (Connection& connection : connections_) {
    if (connection.stage == Stage::kLoading && now_ - connection.loading_since >= kLoadingLimit)
      Drop(connection, DisconnectReason::kTimeout);
  }
}

void Shard::DropReplaced() {
  for (const ConnectionId id : admission_.TakeReplaced(index_)) {
    if (connections_[id.index].id == id) Drop(connections_[id.index], DisconnectReason::kReplaced);
  }
}

void Shard::Warn(const Connection& connection, DisconnectReason reason, const std::string& cause) {
  if (reason == DisconnectReason::kShutdown || !warnings_.Admit(now_)) return;
  const bool is_named = connection.account && !connection.account->name.empty();
  spdlog::warn("dropped client {}{}: {}{}{}", NameOf(connection.id),
               is_named ? " of " + Quote(connection.account->name) : "", NameOf(reason),
               cause.empty() ? "" : ": ", cause);
}

void Shard::Drop(Connection& connection, DisconnectReason reason, const std::string& cause) {
  if (connection.stage == Stage::kFree || connection.stage == Stage::kClosing) return;
  ++disconnects_[IndexOf(reason)];
  Warn(connection, reason, cause);
  Release(connection);
  transport_.Disconnect(connection.Peer(), reason);
}

// Gives back all that the connection holds.
void Shard::Release(Connection& connection) {
  const Stage stage = std::exchange(connection.stage, Stage::kClosing);
  if (stage < Stage::kDownloading || stage == Stage::kClosing) return;
  admission_.Release(connection.id, *std::exchange(connection.account, nullptr));
  if (stage < Stage::kEntering) joins_.Remove(connection.id);
  replicator_.Close(connection.id);
  if (stage >= Stage::kEntering) batch_.commands.push_back({connection.id, command::Leave{}});
}

}  // namespace throng
