// The reliable messages as plain values. stream.fbs is their layout; only the .cpp sees FlatBuffers.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "common/abilities/messages.h"
#include "common/abilities/request.h"
#include "common/base/ids.h"
#include "common/base/time.h"
#include "common/collision/colliders.h"
#include "common/collision/terrain.h"
#include "common/combat/projectile_tuning.h"
#include "common/game/tunings.h"
#include "common/movement/attachment.h"
#include "common/movement/body.h"
#include "common/values/edit.h"
#include "protocol/coding/bits.h"
#include "protocol/sealing/keys.h"
#include "protocol/transport/transport.h"

namespace throng {

inline constexpr size_t kMaxTokenBytes = 4096;

// A client that sends more on its stream is flooding.
inline constexpr int kClientMessagesPerSecond = 240;
inline constexpr int kClientMessageBurst = 1000;

// In one message. Each costs the server a command.
inline constexpr size_t kMaxEditsFromClient = 64;
inline constexpr int kClientEditsPerSecond = 8000;
inline constexpr int kClientEditBurst = 16'000;

// In one Resume.
inline constexpr size_t kMaxTickets = 32;
inline constexpr size_t kMaxFollowedRuns = 1024;
inline constexpr Duration kMaxGrace = std::chrono::hours(1);

inline constexpr size_t kMaxOfferedGeometries = 16;

// An execution whose end a client has yet to hear, with its caster.
using FollowedRun = std::pair<ActorId, RunId>;

// A `Bytes` member points into the buffer that the message was decoded from.
namespace message {

struct Hello {
  std::string token;
  std::vector<Key> geometries;  // the hashes of those that the client has
};
struct EnterWorld {};

struct Resume {
  PlayerId player;
  // The client cannot know whether an attempt that got no answer arrived, so it shows the renewals of those
  // too.
  std::vector<Key> tickets;
  Key renewal{};
  uint32_t kept = 0;  // how many kept messages it has read; it wraps
  // An edge may be gone with all that it knew, so its clients also say these.
  uint32_t serial = 0;  // the last that it has read
  std::vector<FollowedRun> runs;
};
struct Edits {
  std::vector<PackedEdit> edits;
};
using Call = RpcCall;

struct Ticket {
  PlayerId player;
  Key ticket{};
  Duration grace{};  // for which a player with no connection is kept
};

// The game's geometry travels only as the packed bytes.
struct Welcome {
  std::shared_ptr<const GameDefinition> game;
  std::optional<Key> geometry_hash;
  std::string geometry;  // empty if there is none, or the client has it
};
Welcome WelcomeTo(GameDefinition game);
// Its stream position is its frame number. Each later message is one further.
struct WorldBegin {
  FrameNumber frame;
  uint8_t slices = 0;
};
struct Roster {
  Bytes actors;
};
// Both counts are since the join, and wrap.
struct Resumed {
  uint32_t handled = 0;  // of the client's reliable messages
  uint32_t dropped = 0;  // calls to the player that there was no room to keep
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
struct Attachments {
  std::vector<Attached> list;
};

// Whether the client gets the properties that are for the actor's audience.
struct Reveal {
  ActorId actor;
  bool is_revealed = false;
};

struct Codes {
  Bytes codebook;
  Level level{};
};
struct CallRefused {
  ActorId actor;
  RpcId rpc{};
  RpcRefusal reason{};
};
// What the settings let a client ask of its view.
struct ViewLimits {
  Caps usual;  // everyone's, for ProximityBased
  Caps most;
  uint16_t priorities = 0;
  uint16_t origins = 0;
};
// Where the client can resume, in the order in which to try.
struct Edges {
  Endpoints endpoints;
  bool must_move = false;
};
// A kind of message that a later server added. A client skips it.
struct Unknown {};

}  // namespace message

using ClientMessage = std::variant<message::Hello, message::EnterWorld, message::Edits, AbilityRequest,
                                   RelevancyChange, message::Call, message::Resume>;

using ServerMessage =
    std::variant<message::Welcome, message::WorldBegin, message::Roster, message::Ready, message::Spawns,
                 message::Destroys, message::Ownership, message::Codes, message::Edits, AbilityMessage,
                 message::Call, message::CallRefused, Correction, Pacing, message::ViewLimits,
                 message::Ticket, message::Resumed, Possession, Farewell, message::Attachments,
                 message::Reveal, Collider, Launched, LoadedMaps, message::Edges, Tunings, message::Unknown>;

// Whether the message tells of something that happened, which no later state could make up for. The server
// keeps those across a lost connection, and both sides count them.
bool IsKept(const ServerMessage& message);

std::vector<uint8_t> EncodeClientMessage(const ClientMessage& message);
std::vector<uint8_t> EncodeServerMessage(const ServerMessage& message, uint32_t serial = 0);

// These check the form only. Ids and values are still the sender's claims.
std::optional<ClientMessage> DecodeClientMessage(Bytes bytes);
std::optional<ServerMessage> DecodeServerMessage(Bytes bytes);
// Of a message that has been decoded. 0 if it has none.
uint32_t SerialOf(Bytes bytes);

}  // namespace throng
