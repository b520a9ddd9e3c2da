// What happened during one frame. A late shard may skip a frame's state, but never its events.
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "common/abilities/messages.h"
#include "common/base/ids.h"
#include "common/base/time.h"
#include "common/collision/terrain.h"
#include "common/combat/projectile_tuning.h"
#include "common/game/relevancy.h"
#include "common/movement/body.h"
#include "common/movement/pose.h"
#include "common/values/rpc.h"
#include "protocol/transport/disconnect_reason.h"
#include "server/frame/frame.h"

namespace throng {

namespace event {

// The player has joined or resumed, and needs a new view.
struct Entered {
  PlayerId player;
  uint32_t resumes = 0;  // so far, with this one
  Vec3 origin;           // of a view that has no other
};

// The game has refused or kicked the player, or the world had no room for its pawn.
struct Dismissed {
  PlayerId player;
  Farewell farewell;
};

struct Possessed {
  PlayerId player;
  Possession possession;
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
  PlayerId player;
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

struct Recipients {
  PlayerId player;                   // just this one; or else
  ActorId foreground_of;             // all that have this actor in their foreground,
  PlayerId except;                   // but this one
  Level reach = Level::kForeground;  // or as far out as this,
  std::vector<PlayerId> also;        // and these

  RunId followers_of{};  // or else all that were told of this execution, wherever they are now

  // These alone. With `foreground_of`, those of them that have the actor's properties for its audience.
  SharedMembers members;
  // Of all those, only the ones whose pawns are within this many units of the point. 0 is any.
  int32_t range = 0;
  Vec3 centre;

  static Recipients Only(PlayerId player) { return {.player = player}; }
  static Recipients ForegroundOf(ActorId actor, PlayerId except = {}) { return {{}, actor, except}; }
};

using NoticeBody = std::variant<event::Edited, RpcCall, event::CallRefused, Possession, Attached, Correction,
                                Pacing, AbilityMessage, Collider, Launched, LoadedMaps, Tunings>;

struct Notice {
  Recipients recipients;
  NoticeBody body;
  bool reliable = true;
  uint32_t serial = 0;  // only on an edge: see ServerMessage
};

// Clients learn of these in the order of the members, so a notice always finds its actor.
struct FrameEvents {
  FrameNumber frame;
  std::vector<event::Entered> entries;
  std::vector<event::ViewOrdered> orders;
  std::vector<event::Spawned> spawns;
  std::vector<Notice> notices;  // the edits first, so that a call finds the values that were written with it
  std::vector<ActorId> destroys;

  // These are for the seats and the shards.
  std::vector<event::Possessed> possessions;
  std::vector<event::Dismissed> dismissals;
  std::vector<PlayerId> leaves;
};

}  // namespace throng
