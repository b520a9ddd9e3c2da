// The real links of a world and its edges, in one thread, around a simulated broker.
#pragma once

#include <deque>
#include <memory>

#include "protocol/transport/simulated/virtual_network.h"
#include "server/cluster/edge/edge_link.h"
#include "server/cluster/world/world_link.h"
#include "tools/harness/simulated_broker.h"

namespace throng {

class SimulatedCluster {
 public:
  static constexpr const char* kName = "throng";

  struct Edge {
    Address address;
    SimulatedBroker::Client& broker;
    std::vector<Transport*> transports;
    std::optional<EdgeLink> link;        // none once it has been killed
    std::shared_ptr<EdgeServer> server;  // whose shards run
    bool is_paused = false;

    void Kill();
  };

  // The first edge listens on the address, and each later one on the next port.
  SimulatedCluster(VirtualNetwork& network, Address first, size_t shards, uint64_t seed)
      : network_(network), next_address_(first), shards_(shards), broker_(seed, network.Now()) {}

  // Before the server's first frame. The edges must have the same server key.
  void StartWorld(Server& server, const AuthOptions& auth);
  void KillWorld();
  // It fills in the name and the addresses.
  Edge& AddEdge(EdgeOptions options);

  // The halves of a frame, before and after the world's tick. The shards' own work is left to the caller.
  void CarryCommands();
  void CarryFrames();

  // Of the edges that run.
  std::vector<Shard*> Shards() const;

  std::deque<Edge>& Edges() { return edges_; }
  WorldLink& World() { return *world_; }
  BrokerLink& LinkOfWorld() { return world_broker_->link; }
  SimulatedBroker& GetBroker() { return broker_; }

 private:
  VirtualNetwork& network_;
  Address next_address_;
  size_t shards_;
  SimulatedBroker broker_;
  SimulatedBroker::Client* world_broker_ = nullptr;
  uint64_t worlds_ = 0;
  std::unique_ptr<NameClaim> claim_;
  std::unique_ptr<WorldLink> world_;
  std::deque<Edge> edges_;
};

}  // namespace throng
