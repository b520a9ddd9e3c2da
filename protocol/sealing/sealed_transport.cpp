#include "protocol/sealing/sealed_transport.h"

#include <utility>

#include "common/ids.h"
#include "common/prefetch.h"

namespace throng {
namespace {

// A peer's keys are asked for this many messages before their use.
constexpr size_t kLookAhead = 2;

}  // namespace

std::optional<PeerId> SealedTransport::Connect(Address address, std::optional<Key> server_key) {
  const std::optional<PeerId> peer = inner_.Connect(address);
  if (peer) StateOf(*peer) = AwaitingAnswer{KeyPair::Of(RandomKey()), server_key};
  return peer;
}

SealedTransport::State& SealedTransport::StateOf(PeerId peer) {
  if (IndexOf(peer) >= states_.size()) states_.resize(IndexOf(peer) + 1);
  return states_[IndexOf(peer)];
}

// A peer's number may be another's afterwards.
void SealedTransport::Receive() {
  SealQueued();
  inner_.Receive();
}

std::optional<TransportEvent> SealedTransport::Poll() {
  while (std::optional<TransportEvent> event = inner_.Poll()) {
    if (event->kind == TransportEvent::Kind::kConnected) {
      event = Greet(*event);
    } else if (event->kind == TransportEvent::Kind::kReceived) {
      event = Open(*event);
    } else if (std::holds_alternative<Failed>(std::exchange(StateOf(event->peer), Closed{}))) {
      continue;
    }
    if (event) return event;
  }
  return std::nullopt;
}

std::optional<TransportEvent> SealedTransport::Greet(const TransportEvent& event) {
  State& state = StateOf(event.peer);
  if (identity_) {
    state = AwaitingGreeting{};
    return event;
  }
  // ENet accepts connects on any socket, so a client's peer may be a stranger.
  if (const auto* awaiting = std::get_if<AwaitingAnswer>(&state)) {
    SendPlain(event.peer, MakeGreeting(awaiting->fresh));
  } else {
    Fail(event.peer, DisconnectReason::kRefused);
  }
  return std::nullopt;
}

std::optional<TransportEvent> SealedTransport::Open(TransportEvent event) {
  State& state = StateOf(event.peer);
  auto* seals = std::get_if<Seals>(&state);
  if (seals != nullptr && seals->Open(event.channel, event.bytes, opened_)) {
    event.bytes = opened_;
    return event;
  }
  if (event.channel != Channel::kEvents) return std::nullopt;
  if (seals != nullptr) return Fail(event.peer, DisconnectReason::kBadMessage);
  if (identity_ && std::holds_alternative<AwaitingGreeting>(state)) return Answer(event, *identity_);
  if (const auto* awaiting = std::get_if<AwaitingAnswer>(&state)) return Finish(event, *awaiting);
  return std::nullopt;
}

std::optional<TransportEvent> SealedTransport::Answer(const TransportEvent& greeting,
                                                      const KeyPair& identity) {
  if (VersionOf(greeting.bytes).value_or(kProtocolVersion) != kProtocolVersion)
    return Fail(greeting.peer, DisconnectReason::kVersion);
  const std::optional<Answered> answered = AnswerGreeting(identity, KeyPair::Of(RandomKey()), greeting.bytes);
  if (!answered) return Fail(greeting.peer, DisconnectReason::kBadMessage);
  SendPlain(greeting.peer, answered->answer);
  StateOf(greeting.peer) = answered->seals;
  return std::nullopt;
}

std::optional<TransportEvent> SealedTransport::Finish(const TransportEvent& answer,
                                                      const AwaitingAnswer& awaiting) {
  const std::optional<Greeted> greeted = ReadAnswer(awaiting.fresh, answer.bytes);
  if (!greeted) return Fail(answer.peer, DisconnectReason::kBadMessage);
  if (awaiting.server_key.value_or(greeted->server_key) != greeted->server_key)
    return Fail(answer.peer, DisconnectReason::kWrongServerKey);
  StateOf(answer.peer) = greeted->seals;
  return TransportEvent{.kind = TransportEvent::Kind::kConnected, .peer = answer.peer};
}

TransportEvent SealedTransport::Fail(PeerId peer, DisconnectReason reason) {
  Disconnect(peer, reason);
  StateOf(peer) = Failed{};
  return {.kind = TransportEvent::Kind::kDisconnected, .peer = peer, .reason = reason};
}

void SealedTransport::SendPlain(PeerId peer, Bytes bytes) {
  inner_.Send(peer, Channel::kEvents, bytes);
  has_queued_ = true;
}

void SealedTransport::Send(PeerId peer, Channel channel, Bytes bytes) {
  queued_.push_back({peer, channel, static_cast<uint32_t>(bytes.size())});
  queued_bytes_.insert(queued_bytes_.end(), bytes.begin(), bytes.end());
  has_queued_ = true;
}

void SealedTransport::SealQueued() {
  Bytes left = queued_bytes_;
  for (size_t i = 0; i < queued_.size(); ++i) {
    if (i + kLookAhead < queued_.size()) Prefetch(&StateOf(queued_[i + kLookAhead].peer));
    const auto [peer, channel, size] = queued_[i];
    if (auto* seals = std::get_if<Seals>(&StateOf(peer))) {
      seals->Seal(channel, left.first(size), sealed_);
      inner_.Send(peer, channel, sealed_);
    }
    left = left.subspan(size);
  }
  queued_.clear();
  queued_bytes_.clear();
}

void SealedTransport::Flush() {
  SealQueued();
  inner_.Flush();
  has_queued_ = false;
}

// Nothing more is answered or opened, unless it leaves in peace.
void SealedTransport::Disconnect(PeerId peer, DisconnectReason reason) {
  SealQueued();
  inner_.Disconnect(peer, reason);
  if (reason != DisconnectReason::kLeft) StateOf(peer) = Closed{};
  has_queued_ = true;
}

}  // namespace throng
