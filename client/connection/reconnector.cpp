#include "client/connection/reconnector.h"

#include <utility>

namespace throng {

void Reconnector::SetTicket(const message::Ticket& ticket) {
  if (!peer_) return;
  server_key_ = transport_.ServerKeyOf(*peer_);
  grace_ = ticket.grace;
  resume_ = {ticket.player, {ticket.ticket}};
}

void Reconnector::Lose() {
  peer_.reset();
  last_state_.reset();
}

// A server with another key has been started anew, and the player is gone with the old one.
void Reconnector::HandleAttempt(const TransportEvent& event) {
  if (event.kind == TransportEvent::Kind::kConnected) is_attempt_connected_ = true;
  if (event.kind != TransportEvent::Kind::kDisconnected) return;
  attempt_.reset();
  next_attempt_ = transport_.Now() + kRetryInterval;
  if (event.reason == DisconnectReason::kWrongServerKey) failure_ = DisconnectReason::kTimeout;
  if (event.reason == DisconnectReason::kShutdown || event.reason == DisconnectReason::kVersion)
    failure_ = event.reason;
}

Reconnector::Status Reconnector::Update() {
  const Instant now = transport_.Now();
  if (peer_) last_heard_ = transport_.LastHeard(*peer_);
  if (peer_ && now - last_state_.value_or(last_heard_) < kPatience) {
    CancelAttempt();
    next_attempt_ = now;
    failure_.reset();
    return Status::kConnected;
  }

  const bool has_tickets_left = resume_ && resume_->tickets.size() <= kMaxTickets;
  if (failure_ || !has_tickets_left || now - last_heard_ >= kSilenceLimit + grace_) return Status::kFailed;
  if (attempt_ && is_attempt_connected_) {
    if (peer_) transport_.Disconnect(*peer_, DisconnectReason::kTimeout);
    peer_ = std::exchange(attempt_, std::nullopt);
    last_state_.reset();
    return Status::kSwitched;
  }
  if (now >= next_attempt_) {
    CancelAttempt();
    attempt_ = transport_.Connect(server_, server_key_);
    is_attempt_connected_ = false;
    next_attempt_ = now + (attempt_ ? kAttemptLimit : kRetryInterval);
  }
  return Status::kSilent;
}

message::Resume Reconnector::MakeResume(uint32_t kept) {
  if (!resume_) return {};
  const message::Resume resume{resume_->player, resume_->tickets, RandomKey(), kept};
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
