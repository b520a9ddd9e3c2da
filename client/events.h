// What a client reports. The replica is already up to date when these are read.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "common/abilities/messages.h"
#include "common/base/ids.h"
#include "common/game/level.h"
#include "common/montages/phase.h"
#include "common/montages/play_options.h"
#include "common/movement/pose.h"
#include "common/values/rpc.h"
#include "protocol/transport/disconnect_reason.h"

namespace throng {

// The montage that an actor is playing.
struct MontageState {
  MontageId montage{};
  uint8_t play = 0;  // counts the actor's plays, and wraps
  MontagePhase phase{};
  SectionIndex section = 0;
  std::optional<SectionIndex> next_section;
  double position = 0;  // in seconds on its timeline
  double rate = 1;
  Revision revision{};  // of the montage
};

namespace on {

// The server has admitted the client, and sent the game definition.
struct Welcomed {};

// The whole world has arrived, and the clock is set.
struct Ready {};

// The server has fallen silent, and the client is trying to reach it again. Resumed or Disconnected follows.
struct Reconnecting {};

// The replica is up to date again.
struct Resumed {
  uint32_t missed_calls = 0;  // that the server had no room to keep, or whose actors came and went meanwhile
};

// The game has new numbers from now on.
struct Tuned {};

// After Ready, the client has another pawn, or none.
struct Possessed {
  ActorId pawn;
};

// An actor begins play: in the background, with a LevelChanged to follow if it is near, or else, if its
// type has a minimum level, with all of that level's properties. It may be gone again by the end of the
// Update.
struct Spawned {
  ActorId actor;
  TypeId type{};
  Pose pose;
};
struct Destroyed {
  ActorId actor;
};
struct LevelChanged {
  ActorId actor;
  Level from{};
  Level to{};
};
// Show the new pose at once, and not the way there.
struct Teleported {
  ActorId actor;
};
// The server has moved this client's owner-moved pawn, or an impulse is carrying it. The game goes on from
// there.
struct PawnPlaced {
  Pose pose;
};
// Of anything but an array or a map.
struct PropertyChanged {
  ActorId actor;
  PropertyId property{};
  Value from;
  Value to;
};

struct ArrayChanged {
  struct Element {
    size_t index = 0;
    std::optional<Value> from;  // nothing if it is new
    std::optional<Value> to;    // nothing if it is removed
  };

  ActorId actor;
  PropertyId property{};
  std::vector<Element> changed;
  std::vector<Element> removed;
};

struct MapChanged {
  struct Entry {
    Value key;
    std::optional<Value> from;  // nothing if it is new
    std::optional<Value> to;    // nothing if it is removed
  };

  ActorId actor;
  PropertyId property{};
  std::vector<Entry> entries;
};

// The client has begun or ceased to get the properties that are for the actor's audience.
struct Revealed {
  ActorId actor;
  bool is_revealed = false;
};

// The actor is drawn with this parent from now on. With none, it is free again.
struct AttachmentChanged {
  ActorId actor;
  ActorId parent;
};

// A Client or a Multicast RPC.
struct Called {
  ActorId actor;
  TypeId type{};
  RpcId rpc{};
  List arguments;
};
// The server did not run this client's call or, for kConnectionLost, may not have.
struct CallRefused {
  ActorId actor;
  TypeId type{};
  RpcId rpc{};
  RpcRefusal reason{};
};

// Of the current value. For an owned actor, this and all down to AimingChanged are as predicted.
struct AttributeChanged {
  ActorId actor;
  AttributeId attribute{};
  double from = 0;
  double to = 0;
};
struct TagChanged {
  ActorId actor;
  TagId tag{};
  bool present = false;
};

// Of an owned actor.
struct AbilityGrantChanged {
  ActorId actor;
  AbilityId ability{};
  bool granted = false;
};
struct InventoryChanged {
  ActorId actor;
};
struct CooldownStarted {
  ActorId actor;
  std::optional<AbilityId> ability;  // nothing for the global one
  Duration left{};
};
struct CooldownEnded {
  ActorId actor;
  std::optional<AbilityId> ability;
};
struct AimingChanged {
  AbilityId ability{};
  bool active = false;
};

using AbilityJudged = ability_message::AbilityJudged;

// One that this client did not predict. With a `run`, it goes on until its AbilityEnded.
struct AbilityExecuted {
  ActorId actor;
  AbilityId ability{};
  RunId run{};
  Duration sync_time{};  // zero without a sync delay
  TargetHandle target;
  Record parameters;
};
using AbilitySignalled = ability_message::AbilitySignalled;
using AbilityEnded = ability_message::AbilityEnded;

// An effect with a cue was applied.
struct Cue {
  ActorId actor;
  EffectId effect{};
  ActorId source;
  bool predicted = false;
};

// Each is followed by one MontageEnded, unless the actor is destroyed first. Blends are in seconds.
struct MontageStarted {
  ActorId actor;
  MontageState state;
  double blend = 0;
};

// By a link, a loop or a jump.
struct MontageSectionChanged {
  ActorId actor;
  MontageState state;
};

struct MontageActionFired {
  ActorId actor;
  MontageId montage{};
  size_t action = 0;  // among the montage's
  Revision revision{};
};

struct MontageBlendingOut {
  ActorId actor;
  MontageId montage{};
  double blend = 0;
};

struct MontageEnded {
  ActorId actor;
  MontageId montage{};
  uint8_t play = 0;
  bool completed = false;
  double blend = 0;  // for one that was cut short
};

// It was over, or played over, before it could start here.
struct MontageMissed {
  ActorId actor;
  std::optional<MontageId> montage;  // nothing if only the play counter showed it
  uint8_t play = 0;
};

// A warning: the game has not said that this actor is ready to animate.
struct MontageHeldTooLong {
  ActorId actor;
  MontageId montage{};
};

using Disconnected = Farewell;

}  // namespace on

using ClientEvent = std::variant<
    on::Welcomed, on::Ready, on::Reconnecting, on::Resumed, on::Possessed, on::Spawned, on::Destroyed,
    on::LevelChanged, on::Teleported, on::PawnPlaced, on::PropertyChanged, on::ArrayChanged, on::MapChanged,
    on::Revealed, on::AttachmentChanged, on::Called, on::CallRefused, on::AttributeChanged, on::TagChanged,
    on::AbilityGrantChanged, on::InventoryChanged, on::CooldownStarted, on::CooldownEnded, on::AimingChanged,
    on::AbilityJudged, on::AbilityExecuted, on::AbilitySignalled, on::AbilityEnded, on::Cue,
    on::MontageStarted, on::MontageSectionChanged, on::MontageActionFired, on::MontageBlendingOut,
    on::MontageEnded, on::MontageMissed, on::MontageHeldTooLong, on::Tuned, on::Disconnected>;

}  // namespace throng
