// What a shard does for its clients only on an edge: it tells the world how far each has come, and tells each
// where else it can resume.
#pragma once

#include "server/net/connections.h"

namespace throng {

// With the commands that the client's reliable messages have made so far.
void ReportProgress(Connection& connection, CommandSender& commands,
                    std::optional<RelevancyChange> change = {});

// Once for each frame that the shard replicates. `turn` counts those.
void DoEdgeDuties(Connections& connections, const Connections::Parts& parts, size_t turn);

}  // namespace throng
