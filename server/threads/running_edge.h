// An edge with its threads: one for its link, which also rebuilds and codes the frames, and one for each
// shard.
#pragma once

#include <deque>
#include <mutex>
#include <thread>

#include "server/cluster/edge/edge_link.h"
#include "server/cluster/nats_broker.h"
#include "server/threads/shard_thread.h"

namespace throng {

struct EdgeStatus {
  std::shared_ptr<const EdgeServer> server;  // null before the first session
  Instant last_wake;
  bool is_serving = false;
  bool is_draining = false;
  bool has_broker = false;
  size_t clients = 0;
  Duration lag{};  // since the next frame was due
  Duration round_trip{};
  ShardStats shards;  // since the start
  LinkStats link;
  std::optional<Error> failure;
};

class RunningEdge {
 public:
  // Runs until destroyed.
  RunningEdge(EdgeLink& link, NatsBroker& broker, bool sheds_load);

  // These are for any thread.
  EdgeStatus Status() const;
  void Drain();
  void Close();

 private:
  void Run(const std::stop_token& stop);
  void RunNewShards();
  void PassQuestionsOn();

  EdgeLink& link_;
  NatsBroker& broker_;
  const bool sheds_load_;

  // The shards' threads take only this one.
  std::mutex answers_mutex_;
  std::vector<to_world::ViewAnswer> answers_;

  mutable std::mutex mutex_;
  Instant last_wake_;
  ShardStats of_earlier_sessions_;
  std::shared_ptr<EdgeServer> server_;
  std::deque<ShardThread> shards_;
  std::jthread thread_;
};

}  // namespace throng
