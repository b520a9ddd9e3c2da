// What the admin API says of a server, its scripts and its edges.
#pragma once

#include "common/values/json.h"
#include "server/admin/metrics.h"

namespace throng {

Json StatusJson(const Metrics& metrics, const GameDefinition& game);
Json ScriptsJson(const TickStats& tick, FrameNumber now);

Json StatusJson(const EdgeStatus& edge);
Json EdgeJson(const EdgeReport& edge);

}  // namespace throng
