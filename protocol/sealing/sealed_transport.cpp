#include "protocol/sealing/sealed_transport.h"

#include <utility>

#include "common/base/ids.h"
#include "common/base/prefetch.h"
#include "protocol/transport/state_packet.h"

namespace throng {
namespace {

// A peer's keys are asked for this many messages before their use.
constexpr size_t kLookAhead = 2;

constexpr Duration kCheckInterval = std::chrono::milliseconds(100);

}  // namespace

std::optional<PeerId> SealedTransport::Connect(Address address, std::optional<Key> server_key) {
  const std::optional<PeerId> peer = inner_.Connect(address);
  if (peer) {
    PeerOf(*peer) = {.heard = clock_.Now(),
                     .silence_limit = kConnectLimit,
                     .state = AwaitingAnswer{KeyPair::Of(RandomKey()), server_key}};
  }
  return peer;
}

SealedTransport::Peer& SealedTransport::PeerOf(PeerId peer) {
  if (IndexOf(peer) >= peers_.size()) peers_.resize(IndexOf(peer) + 1);
  return peers_[IndexOf(peer)];
}

// A peer's number may be another's afterwards.
void SealedTransport::Receive(Instant now) {
  clock_.Advance(now);
  SealQueued();
  inner_.Receive(now);
}

// Silence is judged last, when all that has arrived has been heard.
std::optional<TransportEvent> SealedTransport::Poll() {
  if (!unread_.empty()) return TakeState();
  while (std::optional<TransportEvent> event = inner_.Poll()) {
    if (event->kind == TransportEvent::Kind::kConnected) {
      event = Greet(*event);
    } else if (event->kind == TransportEvent::Kind::kReceived) {
      event = Open(*event);
    } else if (std::holds_alternative<Failed>(std::exchange(PeerOf(event->peer).state, Closed{}))) {
      continue;
    }
    if (event) return event;
  }
  const std::optional<TransportEvent> failure = identity_ ? AnswerGreetings(*identity_) : std::nullopt;
  return failure ? failure : CheckSilence();
}

std::optional<TransportEvent> SealedTransport::Greet(const TransportEvent& event) {
  Peer& peer = PeerOf(event.peer);
  if (identity_) {
    peer = {.heard = clock_.Now(), .state = AwaitingGreeting{}};
    return event;
  }
  // ENet accepts connects on any socket, so a client's peer may be a stranger.
  if (const auto* awaiting = std::get_if<AwaitingAnswer>(&peer.state)) {
    SetSilenceLimit(event.peer, kSilenceLimit);
    SendPlain(event.peer, MakeGreeting(awaiting->fresh));
  } else {
    Fail(event.peer, DisconnectReason::kRefused);
  }
  return std::nullopt;
}

std::optional<TransportEvent> SealedTransport::Open(TransportEvent event) {
  Peer& peer = PeerOf(event.peer);
  auto* seals = std::get_if<Seals>(&peer.state);
  if (seals != nullptr && seals->Open(event.channel, event.bytes, opened_)) {
    if (peer.is_admitted) peer.heard = clock_.Now();
    if (event.channel == Channel::kInput && opened_.empty()) return std::nullopt;
    event.bytes = opened_;
    if (event.channel != kStateChannel) return event;
    unread_ = opened_;
    unread_from_ = event.peer;
    return TakeState();
  }
  if (event.channel != Channel::kEvents) return std::nullopt;
  if (seals != nullptr || std::holds_alternative<AwaitingTurn>(peer.state))
    return Fail(event.peer, DisconnectReason::kBadMessage);
  if (std::holds_alternative<AwaitingGreeting>(peer.state)) return QueueGreeting(event);
  if (const auto* awaiting = std::get_if<AwaitingAnswer>(&peer.state)) return Finish(event, *awaiting);
  return std::nullopt;
}

TransportEvent SealedTransport::TakeState() {
  const std::optional<StateMessage> message = TakeFromPacket(unread_);
  if (!message) return Fail(unread_from_, DisconnectReason::kBadMessage);
  return {TransportEvent::Kind::kReceived, unread_from_, message->channel, message->bytes};
}

std::optional<TransportEvent> SealedTransport::QueueGreeting(const TransportEvent& greeting) {
  if (VersionOf(greeting.bytes).value_or(kProtocolVersion) != kProtocolVersion)
    return Fail(greeting.peer, DisconnectReason::kVersion);
  if (greeting.bytes.size() != kHandshakeBytes) return Fail(greeting.peer, DisconnectReason::kBadMessage);
  PeerOf(greeting.peer) = {.heard = clock_.Now(),
                           .state = AwaitingTurn{{greeting.bytes.begin(), greeting.bytes.end()}}};
  greeters_.push_back(greeting.peer);
  return std::nullopt;
}

// It stops at the first that fails.
std::optional<TransportEvent> SealedTransport::AnswerGreetings(const KeyPair& identity) {
  while (!greeters_.empty()) {
    const PeerId id = greeters_.front();
    const auto* waiting = std::get_if<AwaitingTurn>(&PeerOf(id).state);
    if (waiting != nullptr && !may_answer_()) break;
    greeters_.pop_front();
    if (waiting == nullptr) continue;

    const std::optional<Answered> answered =
        AnswerGreeting(identity, KeyPair::Of(RandomKey()), waiting->greeting);
    if (!answered) return Fail(id, DisconnectReason::kBadMessage);
    SendPlain(id, answered->answer);
    PeerOf(id) = {.heard = clock_.Now(), .state = answered->seals};
  }
  return std::nullopt;
}

std::optional<TransportEvent> SealedTransport::Finish(const TransportEvent& answer,
                                                      const AwaitingAnswer& awaiting) {
  const std::optional<Greeted> greeted = ReadAnswer(awaiting.fresh, answer.bytes);
  if (!greeted) return Fail(answer.peer, DisconnectReason::kBadMessage);
  if (awaiting.server_key.value_or(greeted->server_key) != greeted->server_key)
    return Fail(answer.peer, DisconnectReason::kWrongServerKey);
  server_keys_[answer.peer] = greeted->server_key;
  PeerOf(answer.peer) = {.heard = clock_.Now(), .is_admitted = true, .state = greeted->seals};
  return TransportEvent{.kind = TransportEvent::Kind::kConnected, .peer = answer.peer};
}

// It stops at each peer that has timed out, and goes on from there at the next call.
std::optional<TransportEvent> SealedTransport::CheckSilence() {
  const Instant now = clock_.Now();
  if (now < next_check_) return std::nullopt;
  while (checked_ < peers_.size()) {
    const auto id = static_cast<PeerId>(checked_);
    const Peer& peer = peers_[checked_++];
    if (std::holds_alternative<Closed>(peer.state) || std::holds_alternative<Failed>(peer.state)) continue;
    if (now - peer.heard >= peer.silence_limit) return Fail(id, DisconnectReason::kTimeout);
    if (peer.is_admitted && now - peer.spoke >= kKeepAliveInterval) Send(id, Channel::kInput, {});
  }
  checked_ = 0;
  next_check_ = now + kCheckInterval;
  return std::nullopt;
}

void SealedTransport::Admit(PeerId peer) {
  inner_.Admit(peer);
  PeerOf(peer).is_admitted = true;
  SetSilenceLimit(peer, kSilenceLimit);
}

void SealedTransport::SetSilenceLimit(PeerId peer, Duration limit) {
  PeerOf(peer).heard = clock_.Now();
  PeerOf(peer).silence_limit = limit;
}

TransportEvent SealedTransport::Fail(PeerId peer, DisconnectReason reason) {
  Disconnect(peer, reason);
  PeerOf(peer).state = Failed{};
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

void SealedTransport::Seal(PeerId peer, Channel channel, Bytes plain) {
  auto* seals = std::get_if<Seals>(&PeerOf(peer).state);
  if (seals == nullptr) return;
  PeerOf(peer).spoke = clock_.Now();
  seals->Seal(channel, plain, sealed_);
  inner_.Send(peer, channel, sealed_);
}

void SealedTransport::SealQueued() {
  Bytes left = queued_bytes_;
  for (size_t i = 0; i < queued_.size(); ++i) {
    if (i + kLookAhead < queued_.size()) Prefetch(&PeerOf(queued_[i + kLookAhead].peer));
    const auto [peer, channel, size] = queued_[i];
    const Bytes message = left.first(size);
    left = left.subspan(size);
    if (!IsState(channel)) {
      Seal(peer, channel, message);
      continue;
    }
    const Queued* next = i + 1 < queued_.size() ? &queued_[i + 1] : nullptr;
    const bool is_last = next == nullptr || next->peer != peer || !IsState(next->channel) ||
                         !FitsPacket(packet_.size() + kMaxStateHeadBytes + size, next->size);
    AppendToPacket({channel, message}, is_last, packet_);
    if (!is_last) continue;
    Seal(peer, kStateChannel, packet_);
    packet_.clear();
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
  if (peer == unread_from_) unread_ = {};
  if (reason != DisconnectReason::kLeft) PeerOf(peer).state = Closed{};
  has_queued_ = true;
}

}  // namespace throng
