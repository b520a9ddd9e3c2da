// All that a client sends on its reliable stream, and its RPCs, within the limits that the server enforces.
// It keeps each reliable message until the server has confirmed it, and sends it again after a resume.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "client/events.h"
#include "common/base/keyed_rate_limits.h"
#include "protocol/messages/stream_messages.h"
#include "protocol/messages/unreliable_messages.h"
#include "protocol/transport/transport.h"

namespace throng {

class RequestSender {
 public:
  // Of one message's packed edits, leaving room for their heads and the envelope.
  static constexpr size_t kMaxEditBytes = 15'000;
  static constexpr size_t kMaxUnconfirmed = 4096;
  static constexpr size_t kMaxUnconfirmedBytes = size_t{8} << 20;

  RequestSender(Transport& transport, PeerId peer) : transport_(transport), peer_(peer) {}

  void SetTime(Instant now) { now_ = now; }
  Result<> CheckRoom() const;

  // `handled` counts the messages that the server has handled, and wraps.
  void Confirm(uint32_t handled);
  // Messages wait from the one to the other. The second returns false if the count cannot be right.
  void Detach();
  bool Attach(PeerId peer, uint32_t handled);
  // On each update: sends as many of those as the rate allows.
  void SendWaiting();
  // For a session that is over.
  void ReportUnconfirmedCalls(std::vector<ClientEvent>& events) const;

  // After the writes that were made before it.
  void Send(const ClientMessage& message);

  // Adds copies of the latest ability requests, so that each arrives with the move that it comes before.
  void Repeat(message::Input& input);

  // Writes wait for the next frame or message, so that a frame's worth costs one message.
  Result<> Write(ActorId actor, PropertyId id, const PropertyDefinition& property, const Edit& edit);
  void FlushWrites();

  Result<> Call(ActorId actor, TypeId type, RpcId id, const RpcDefinition& rpc,
                std::span<const Value> arguments);

  // What the server's settings have turned off is refused here, with the key, where the caller can be told.
  void SetViewLimits(const message::ViewLimits& limits) { view_limits_ = limits; }
  Result<> ChangeView(const RelevancyChange& change, const GameDefinition& game,
                      const std::function<bool(ActorId)>& is_owned);

 private:
  // A larger request travels on the stream alone.
  static constexpr size_t kMaxRepeatedParameterBytes = 64;
  static constexpr size_t kMaxRepeatedTargets = 4;

  struct Recent {
    message::EarlyRequest copy;
    size_t repeats = 0;
  };

  struct Unconfirmed {
    std::vector<uint8_t> bytes;
    size_t edits = 0;
    std::optional<on::CallRefused> if_lost;  // of a call
  };

  void Add(const ClientMessage& message, size_t edits = 0);
  void SendNext();

  Transport& transport_;
  std::optional<PeerId> peer_;
  Instant now_;
  uint32_t confirmed_ = 0;
  std::deque<Unconfirmed> unconfirmed_;
  size_t unconfirmed_bytes_ = 0;
  size_t sent_ = 0;  // of those, on this connection
  std::deque<Recent> recent_;
  message::Edits writes_;
  size_t write_bytes_ = 0;
  KeyedRateLimits<std::pair<TypeId, RpcId>> calls_;
  std::optional<message::ViewLimits> view_limits_;

  // Less than the server allows, because a loss bunches messages together.
  RateLimit messages_{kClientMessagesPerSecond * 7 / 8, kClientMessageBurst / 2};
  RateLimit unreliable_ = messages_;
  RateLimit edits_{kClientEditsPerSecond * 7 / 8, kClientEditBurst / 2};
};

}  // namespace throng
