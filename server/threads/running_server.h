// A server with its threads: all that the supervisor and the admin port have of it.
#pragma once

#include <deque>

#include "server/threads/shard_thread.h"
#include "server/threads/tick_thread.h"
#include "server/threads/world_link_thread.h"

namespace throng {

struct RunningServer {
  RunningServer(Server& started, Crowd& crowd, Recorder* recorder, bool sheds_load, WorldLinkThread* link)
      : server(started), edges(link), tick(started, crowd, recorder, sheds_load) {
    for (const auto& shard : server.Shards()) shards.emplace_back(*shard, sheds_load);
  }

  // The report has the frame that goes with it. Nothing if the shard, or its edge, does not answer in time.
  std::optional<std::optional<ViewReport>> AskForView(ConnectionId id);

  Server& server;          // for its functions that any thread may call
  WorldLinkThread* edges;  // null unless it is a world
  TickThread tick;
  std::deque<ShardThread> shards;
};

}  // namespace throng
