// A server with its threads: all that the supervisor and the admin port have of it.
#pragma once

#include <deque>

#include "server/threads/shard_thread.h"
#include "server/threads/tick_thread.h"

namespace throng {

struct RunningServer {
  RunningServer(Server& started, Crowd& crowd, Recorder* recorder, bool sheds_load)
      : server(started), tick(started, crowd, recorder, sheds_load) {
    for (const auto& shard : server.Shards()) shards.emplace_back(*shard, sheds_load);
  }

  ShardStats StatsOfShards() const {
    ShardStats all;
    for (const ShardThread& shard : shards) all.Add(shard.Stats());
    return all;
  }

  Server& server;  // for its functions that any thread may call
  TickThread tick;
  std::deque<ShardThread> shards;
};

}  // namespace throng
