// The actors of a Frame, as the admin API shows them.
#pragma once

#include "common/game/game_definition.h"
#include "common/values/json.h"
#include "server/frame/frame.h"

namespace throng {

// The slot must be taken. The second adds its properties, the attributes that other clients get, its tags and
// its montage.
Json ActorSummary(const GameDefinition& game, const Frame& frame, Slot slot);
Json ActorDetails(const GameDefinition& game, const Frame& frame, Slot slot);

}  // namespace throng
