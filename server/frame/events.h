// What happened during one frame. A late shard may skip a frame's state, but never its events.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "common/abilities/messages.h"
#include "common/base/ids.h"
#include "common/base/time.h"
#include "common/game/relevancy.h"
#include "common/movement/body.h"
#include "common/movement/pose.h"
#include "common/values/rpc.h"
#include "server/frame/frame.h"

namespace throng {

namespace event {

// With no pawn, the game refused the client, or else the world had no room.
struct Joined {
  ConnectionId connection;
  ActorId pawn;
  bool refused = false;
};

// The actor as it was at the end of the frame, or when it was destroyed if that came first.
struct Spawned {
  ActorId actor;
  Occupant occupant;
  Pose pose;
  std::vector<Word> background_words;
  bool has_priority = false;  // for all viewers
};

struct ViewOrdered {
  ConnectionId connection;
  RelevancyChange change;
};

struct Edited {
  std::vector<PackedEdit> edits;
};
struct CallRefused {
  ActorId actor;
  RpcId rpc{};
  RpcRefusal reason{};
};
}  // namespace event

struct Audience {
  ConnectionId connection;           // just this one; or else
  ActorId foreground_of;             // all that have this actor in their foreground,
  ConnectionId except;               // but this one
  Level reach = Level::kForeground;  // or as far out as this,
  std::vector<ConnectionId> also;    // and these

  RunId followers_of{};  // or else all that were told of this execution, wherever they are now

  static Audience Only(ConnectionId connection) { return {.connection = connection}; }
  static Audience ForegroundOf(ActorId actor, ConnectionId except = {}) { return {{}, actor, except}; }
};

struct Notice {
  Audience audience;
  std::variant<event::Edited, RpcCall, event::CallRefused, Correction, Pacing, AbilityMessage> body;
  bool reliable = true;
};

// Clients learn of these in the order of the members, so a notice always finds its actor.
struct FrameEvents {
  FrameNumber frame;
  std::vector<event::Joined> joins;
  std::vector<event::ViewOrdered> orders;
  std::vector<event::Spawned> spawns;
  std::vector<Notice> notices;  // the edits first, so that a call finds the values that were written with it
  std::vector<ActorId> destroys;
};

}  // namespace throng
