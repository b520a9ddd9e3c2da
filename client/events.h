// What a client reports. The replica is already up to date when these are read.
#pragma once

#include <cstdint>
#include <variant>

#include "common/ability.h"
#include "common/ids.h"
#include "common/level.h"
#include "common/property.h"
#include "protocol/disconnect_reason.h"

namespace throng {

namespace on {

// The whole world has arrived, and the clock is set.
struct Ready {};

// An actor appears: in the background, with a LevelChanged to follow if it is near, or else, if its type
// has a minimum level, with all of that level's properties.
struct Spawned {
  ActorId actor;
};
struct Destroyed {
  ActorId actor;
};
struct LevelChanged {
  ActorId actor;
  Level from{};
  Level to{};
};
struct PropertyChanged {
  ActorId actor;
  PropertyId property{};
  Value from;
  Value to;
};

// Of this client's pawn.
struct AbilityGrantChanged {
  AbilityId ability{};
  bool granted = false;
};
struct AbilityJudged {
  AbilityId ability{};
  Verdict verdict{};
};

// By another actor, in this client's foreground.
struct AbilityExecuted {
  ActorId actor;
  AbilityId ability{};
};

struct Disconnected {
  DisconnectReason reason{};
};

}  // namespace on

using ClientEvent =
    std::variant<on::Ready, on::Spawned, on::Destroyed, on::LevelChanged, on::PropertyChanged,
                 on::AbilityGrantChanged, on::AbilityJudged, on::AbilityExecuted, on::Disconnected>;

}  // namespace throng
