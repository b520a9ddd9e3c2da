// The server without its threads, clock or sockets: the daemon, the tests and the benchmark supply those.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "server/gameplay/simulation.h"
#include "server/net/shard.h"
#include "server/replication/frame_encoder.h"
#include "server/replication/frame_feed.h"
#include "server/world/world.h"

namespace throng {

struct ServerOptions {
  int max_clients = 0;
  ViewSettings views;
  uint64_t seed = 0;
  WorldOrigin origin;
};

class Server {
 public:
  // One shard for each transport.
  Server(GameDefinition game, const ServerOptions& options, std::span<Transport* const> transports);

  // The tick thread calls these two once a frame, and may use the world in between.
  void Simulate();
  void Publish(Instant due);

  World& GetWorld() { return world_; }
  Simulation& GetSimulation() { return simulation_; }

  // Each belongs to one thread of its own.
  const std::vector<std::unique_ptr<Shard>>& Shards() const { return shards_; }

  // Any thread may call these.
  void SetViewSettings(const ViewSettings& settings);
  int ClientCount() const { return seats_.Taken(); }

 private:
  ViewSettings GetViewSettings() const;

  GameDefinition game_;
  World world_;
  Simulation simulation_;
  CommandBatch commands_;
  FrameEncoder encoder_;
  FrameFeed feed_;
  Seats seats_;
  std::vector<std::unique_ptr<Shard>> shards_;

  mutable std::mutex settings_mutex_;
  ViewSettings view_settings_;
};

}  // namespace throng
