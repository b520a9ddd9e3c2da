#include "client/connection/reconnector.h"

#include <algorithm>
#include <utility>

namespace throng {

void Reconnector::SetTicket(const message::Ticket& ticket) {
  if (!peer_) return;
  server_key_ = transport_.ServerKeyOf(*peer_);
  grace_ = ticket.grace;
  resume_ = {ticket.player, {ticket.ticket}};
}

// The address by which the client joined comes last. It may be a load balancer, which outlives every edge.
void Reconnector::SetEdges(const message::Edges& edges) {
  is_on_edge_ = true;
  must_move_ = edges.must_move;
  places_.clear();
  for (const Address place : transport_.AddressesOf(edges.endpoints)) AddPlace(place);
  AddPlace(server_);
}

void Reconnector::AddPlace(Address place) {
  if (std::ranges::count(places_, place) == 0 && (server_.IsLoopback() || !place.IsLoopback()))
    places_.push_back(place);
}

void Reconnector::Lose() {
  peer_.reset();
  last_state_.reset();
}

// A server with another key has been started anew, and the player is gone with the old one. What one edge
// says need not hold for the next.
void Reconnector::HandleAttempt(const TransportEvent& event) {
  if (event.kind == TransportEvent::Kind::kConnected) is_attempt_connected_ = true;
  if (event.kind != TransportEvent::Kind::kDisconnected) return;
  attempt_.reset();
  next_attempt_ = transport_.Now() + kRetryInterval;
  const bool is_stranger = event.reason == DisconnectReason::kWrongServerKey;
  if (!is_stranger && event.reason != DisconnectReason::kShutdown &&
      event.reason != DisconnectReason::kVersion)
    return;
  if (places_.size() > 1) {
    std::erase(places_, attempted_);
  } else {
    failure_ = is_stranger ? DisconnectReason::kTimeout : event.reason;
  }
}

Reconnector::Status Reconnector::Update() {
  const Instant now = transport_.Now();
  if (peer_) last_heard_ = transport_.LastHeard(*peer_);
  const bool is_well = peer_ && now - last_state_.value_or(last_heard_) < kPatience;
  const bool has_tickets_left = resume_ && resume_->tickets.size() <= kMaxTickets;
  if (is_well && !must_move_) {
    CancelAttempt();
    attempts_ = 0;
    next_attempt_ = now;
    failure_.reset();
    return Status::kConnected;
  }

  if (is_well) failure_.reset();
  if (failure_ || !has_tickets_left || now - last_heard_ >= kSilenceLimit + grace_) return Status::kFailed;
  if (attempt_ && is_attempt_connected_) {
    if (peer_) transport_.Disconnect(*peer_, DisconnectReason::kTimeout);
    peer_ = std::exchange(attempt_, std::nullopt);
    last_state_.reset();
    must_move_ = false;
    return Status::kSwitched;
  }
  if (now >= next_attempt_) StartAttempt();
  return is_well ? Status::kConnected : Status::kSilent;
}

void Reconnector::StartAttempt() {
  CancelAttempt();
  attempted_ = places_[attempts_ % places_.size()];
  attempt_ = transport_.Connect(attempted_, server_key_);
  is_attempt_connected_ = false;
  const bool is_patient = attempts_ / places_.size() % 2 != 0;
  const Duration limit = places_.size() > 1 ? kEdgeAttemptLimit * (is_patient ? 2 : 1) : kAttemptLimit;
  attempts_ += attempt_ ? 1 : 0;
  next_attempt_ = transport_.Now() + (attempt_ ? limit : kRetryInterval);
}

message::Resume Reconnector::MakeResume() {
  if (!resume_) return {};
  const message::Resume resume{resume_->player, resume_->tickets, RandomKey()};
  resume_->tickets.push_back(resume.renewal);
  return resume;
}

void Reconnector::ConfirmResume() {
  if (resume_) resume_->tickets = {resume_->tickets.back()};
}

bool Reconnector::Disconnect(DisconnectReason reason) {
  CancelAttempt();
  if (peer_) transport_.Disconnect(*peer_, reason);
  return peer_.has_value();
}

void Reconnector::CancelAttempt() {
  if (const std::optional<PeerId> attempt = std::exchange(attempt_, std::nullopt))
    transport_.Disconnect(*attempt, DisconnectReason::kShutdown);
}

}  // namespace throng
