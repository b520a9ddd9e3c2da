// The reliable messages as plain values. stream.fbs is their layout; only the .cpp sees FlatBuffers.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "common/ability.h"
#include "common/game.h"
#include "common/ids.h"
#include "common/property.h"
#include "common/time.h"
#include "protocol/bits.h"

namespace throng {

inline constexpr uint32_t kProtocolVersion = 1;

// A `Bytes` member points into the buffer that the message was decoded from.
namespace message {

struct Hello {
  uint32_t protocol_version = kProtocolVersion;
};
struct EnterWorld {};
struct PropertyValue {
  ActorId actor;
  PropertyId property{};
  StoredValue value;
};
struct AbilityRequest {
  uint32_t request = 0;
  AbilityId ability{};
  FrameNumber frame;
};

struct Welcome {
  GameDefinition game;
};
// Its stream position is its frame number. Each later message is one further.
struct WorldBegin {
  FrameNumber frame;
  ActorId pawn;
  uint8_t slices = 0;
};
struct Roster {
  Bytes actors;
};
struct Ready {};
struct Spawns {
  FrameNumber frame;
  Bytes actors;
};
struct Destroys {
  std::vector<ActorId> actors;
};
struct Ownership {
  ActorId actor;
};
struct Codes {
  Bytes codebook;
};
struct AbilityGrant {
  ActorId actor;
  AbilityId ability{};
  bool granted = false;
};
struct AbilityVerdict {
  uint32_t request = 0;
  AbilityId ability{};
  Verdict verdict{};
  TickNumber tick;
};
struct AbilityExecution {
  ActorId actor;
  AbilityId ability{};
};
// A kind of message that a later server added. A client skips it.
struct Unknown {};

}  // namespace message

using ClientMessage = std::variant<message::Hello, message::EnterWorld, message::PropertyValue,
                                   message::AbilityRequest, RelevancyChange>;

using ServerMessage =
    std::variant<message::Welcome, message::WorldBegin, message::Roster, message::Ready, message::Spawns,
                 message::Destroys, message::Ownership, message::Codes, message::PropertyValue,
                 message::AbilityGrant, message::AbilityVerdict, message::AbilityExecution, message::Unknown>;

std::vector<uint8_t> EncodeClientMessage(const ClientMessage& message);
std::vector<uint8_t> EncodeServerMessage(const ServerMessage& message);

// These check the form only. Ids and values are still the sender's claims.
std::optional<ClientMessage> DecodeClientMessage(Bytes bytes);
std::optional<ServerMessage> DecodeServerMessage(Bytes bytes);

}  // namespace throng
