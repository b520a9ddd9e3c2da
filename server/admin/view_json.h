// Explains a client's view: as a whole, and why it has one actor as it does.
#pragma once

#include <vector>

#include "common/values/json.h"
#include "server/replication/view_report.h"

namespace throng {

// By slot.
std::vector<Level> LevelsIn(const ViewReport& view);

Json ViewJson(const GameTypes& game, const ViewReport& view);

// The view's frame must contain the actor.
Json WhyJson(const GameTypes& game, const ViewReport& view, ActorId actor);

}  // namespace throng
