#include "server/net/shard.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "server/net/edge_duties.h"

namespace throng {

Shard::Shard(uint16_t index, Transport& transport, const Shared& shared)
    : index_(index),
      transport_(transport, shared.identity, [this] { return joins_.TakeHandshake(); }),
      feed_(shared.feed),
      world_(shared.world),
      joins_(shared.welcomes, transport_),
      replicator_(shared.game, transport_),
      next_frame_(shared.first_frame) {}

void Shard::Receive(Instant now) {
  connections_.Begin(now, next_frame_);
  messages_.Begin(
      {now, epoch_, next_frame_, join_load_.IsOverloaded() || connections_.Status().is_overloaded});
  transport_.Receive(now);
  while (const std::optional<TransportEvent> event = transport_.Poll()) {
    if (event->kind == TransportEvent::Kind::kConnected) {
      connections_.Accept(event->peer);
    } else if (event->kind == TransportEvent::Kind::kDisconnected) {
      connections_.OnDisconnect(*event);
    } else if (Connection* sender = connections_.Find(event->peer)) {
      messages_.Read(*sender, event->channel, event->bytes);
    }
  }
  connections_.Advance();
  messages_.Flush();
}

bool Shard::Replicate() {
  const WorldStatus& world = connections_.Status();
  if (world.is_cut_off) return false;
  const FrameFeed::Delivery delivery = feed_.Take(next_frame_);
  if (!delivery.coded) return false;
  const Frame& frame = *delivery.coded->frame;
  const int64_t frames = frame.number + 1 - next_frame_;
  next_frame_ = frame.number + 1;
  epoch_ = delivery.coded->epoch;

  connections_.TakeAnswers();
  if (delivery.lost_events) {
    // On an edge the world still has them.
    const DisconnectReason reason =
        world.IsOnEdge() ? DisconnectReason::kTimeout : DisconnectReason::kOverloaded;
    for (Connection& connection : connections_.All()) {
      if (connection.stage >= Connection::Stage::kEntering) connections_.Evict(connection, {reason});
    }
    for (const PlayerId player : replicator_.CloseSuspended()) world_.Abandon(player);
  }
  for (const auto& events : delivery.events) connections_.Follow(*events);
  for (const PeerId slow : replicator_.Replicate(delivery, load_.IsOverloaded() || world.is_overloaded)) {
    // One that is not heard at all has lost its link, and may yet resume.
    const bool is_silent = transport_.Now() - transport_.LastHeard(slow) >= kSilenceLimit / 2;
    connections_.Evict(connections_.All()[IndexOf(slow)],
                       {is_silent ? DisconnectReason::kTimeout : DisconnectReason::kTooSlow});
  }
  connections_.ServeDownloads(*delivery.coded, frames);
  if (world.IsOnEdge()) DoEdgeDuties(connections_, Parts(), replicated_++);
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
  const WorldStatus& world = connections_.Status();
  // At least once a frame, for the transport's own pings and resends. An edge may have no frames.
  if (std::exchange(flushed_before_, next_frame_) != next_frame_ || world.is_cut_off || world.ending ||
      transport_.HasQueued())
    transport_.Flush();
}

void Shard::Close(DisconnectReason reason) { connections_.Close(reason); }

bool Shard::HasConnections() const {
  return std::ranges::any_of(connections_.All(),
                             [](const Connection& c) { return c.stage != Connection::Stage::kFree; });
}

std::optional<ViewReport> Shard::ReportView(ConnectionId id) const {
  const Connection* connection = connections_.Find(id);
  if (connection == nullptr || !connection->IsPlaying()) return std::nullopt;
  return replicator_.Report(connection->view, feed_.Newest());
}

ShardStats Shard::Stats() const {
  return {transport_.TotalTraffic(), replicator_.BytesSent(), replicator_.UpdateAges(),
          connections_.Disconnects()};
}

}  // namespace throng
