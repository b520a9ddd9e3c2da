#include "server/cluster/edge/edge_link.h"

#include <spdlog/spdlog.h>

#include "common/base/text.h"

namespace throng {

EdgeLink::EdgeLink(Broker& broker, const EdgeOptions& options, std::vector<Transport*> transports)
    : options_(options), transports_(std::move(transports)), port_(broker, options.version) {
  broker.Subscribe(subjects_.Frames());
  broker.Subscribe(subjects_.Edge(options.id));
}

void EdgeLink::Receive(Instant now) {
  clock_.Advance(now_ = now);
  PacketPort::Arrivals arrivals = port_.Receive();
  for (Packet& packet : arrivals.packets) std::visit([this](auto& body) { this->Take(body); }, packet);
  if (arrivals.other_version && !session_) {
    failure_ = Error{"the world " + Quote(options_.cluster) + " has version " +
                     Printable(*arrivals.other_version, kMaxEdgeNameBytes) + ", and this edge has " +
                     port_.Version()};
  }
  if (session_ && !session_->ReadMessages()) {
    ++port_.stats.malformed;
    End(DisconnectReason::kTimeout, "it has sent nonsense");
  }
  if (session_) CheckSession();
}

void EdgeLink::Take(packet::Broadcast& packet) {
  if (session_ && packet.world != session_->GetHello().world) {
    if (clock_.Now() - world_heard_ >= kCutOffLimit)
      End(DisconnectReason::kShutdown, "another world has taken its place");
    return;
  }
  world_heard_ = clock_.Now();
  echoing_since_.reset();
  if (!session_ && !packet.is_last && !is_closed_ && !failure_ && clock_.Now() >= next_session_)
    Begin(packet.world);
  if (!session_) return;
  session_->Take(packet, now_);
  if (packet.is_last) End(DisconnectReason::kShutdown, "it is shutting down");
}

void EdgeLink::Take(packet::ToEdge& packet) {
  if (session_ && packet.session == session_->GetHello().session) session_->Take(packet);
}

void EdgeLink::Take(const packet::Refusal& refusal) {
  if (!session_ || refusal.session != session_->GetHello().session) return;
  const std::string cause = Printable(refusal.error.message, 2 * kMaxEdgeNameBytes);
  if (!refusal.error.may_pass)
    failure_ = Error{"the world " + Quote(options_.cluster) + " refuses this edge: " + cause};
  End(DisconnectReason::kTimeout, cause);
}

// After a break the broker may only just be back, and the world with it.
void EdgeLink::Take(const packet::Echo& /*echo*/) {
  if (!echoing_since_ || clock_.Now() - echo_heard_ >= kCutOffLimit) echoing_since_ = clock_.Now();
  echo_heard_ = clock_.Now();
}

void EdgeLink::Begin(WorldId world) {
  const std::optional<Key>& secret_key = options_.auth.server_key;
  session_ = std::make_unique<EdgeSession>(
      EdgeSession::Context{port_, subjects_, tokens_, transports_, secret_key},
      packet::Hello{world,
                    {options_.id, ++sessions_},
                    now_,
                    options_.name,
                    options_.region,
                    options_.endpoints,
                    secret_key ? std::optional(KeyPair::Of(*secret_key).public_key) : std::nullopt,
                    HashTokenKeys(tokens_.Keys())});
  answered_ = clock_.Now();
  if (is_draining_) session_->Queue(to_world::Draining{});
}

void EdgeLink::CheckSession() {
  const Duration unanswered = session_->Unanswered(now_);
  if (unanswered < kSessionLimit / 2) answered_ = std::max(answered_, clock_.Now() - unanswered);
  if (echoing_since_ && echo_heard_ - *echoing_since_ >= kWorldLimit)
    return End(DisconnectReason::kShutdown, "it is gone");
  if (clock_.Now() - answered_ >= kSessionLimit)
    return End(DisconnectReason::kTimeout, "it has not answered for too long");
  if (session_->UnacknowledgedBytes() >= PieceReceiver::kMaxBytes)
    return End(DisconnectReason::kTimeout, "too much is waiting for it");
  if (session_->IsToldToDrain()) is_draining_ = true;
  if (!session_->GetServer()) return;

  const bool is_new = std::exchange(server_, session_->GetServer()) != session_->GetServer();
  const Duration limit = is_serving_ || is_new ? kCutOffLimit : kCutOffLimit / 2;
  const bool is_cut_off = std::max(unanswered - session_->RoundTrip(), session_->Backlog()) >= limit;
  server_->SetLink(session_->RoundTrip(), is_cut_off, is_draining_,
                   session_->UnacknowledgedBytes() >= EdgeSession::kBackloggedBytes);
  if (std::exchange(is_serving_, !is_cut_off) == is_serving_ || is_new) return;
  is_cut_off ? spdlog::warn("this edge is out of touch with the world, so its clients will look for another")
             : spdlog::info("this edge has caught up with the world");
}

void EdgeLink::End(DisconnectReason reason, const std::string& cause) {
  if (!failure_)
    spdlog::log(is_closed_ ? spdlog::level::info : spdlog::level::warn, "left the world: {}", cause);
  if (session_->GetServer()) session_->GetServer()->End(reason);
  session_->AddTo(port_.stats);
  session_.reset();
  is_serving_ = false;
  next_session_ = clock_.Now() + kPause;
}

void EdgeLink::Send() {
  if (session_) session_->Send(now_);
  // In another region only the leaf node would answer, which says nothing of the way beyond.
  if (session_ && clock_.Now() - world_heard_ > 2 * kHeartbeatInterval && options_.region.empty() &&
      clock_.Now() >= next_echo_) {
    next_echo_ = clock_.Now() + kHeartbeatInterval;
    port_.Send(subjects_.Edge(options_.id), packet::Echo{});
  }
  port_.Flush();
}

void EdgeLink::Drain() {
  if (!std::exchange(is_draining_, true) && session_) session_->Queue(to_world::Draining{});
}

void EdgeLink::Close() {
  is_closed_ = true;
  if (!session_) return;
  Send();
  session_->Queue(to_world::Goodbye{});
  Send();
  End(DisconnectReason::kTimeout, "this edge is stopping");
}

std::vector<to_edge::ViewQuestion> EdgeLink::TakeQuestions() {
  return session_ ? session_->TakeQuestions() : std::vector<to_edge::ViewQuestion>();
}

void EdgeLink::Answer(to_world::ViewAnswer answer) {
  if (session_) session_->Queue(std::move(answer));
}

void EdgeLink::Report(const ShardStats& shards) {
  if (is_serving_) session_->Queue(to_world::Stats{shards, Stats(), HashTokenKeys(tokens_.Keys())});
}

LinkStats EdgeLink::Stats() const {
  LinkStats stats = port_.stats;
  if (session_) session_->AddTo(stats);
  return stats;
}

}  // namespace throng
