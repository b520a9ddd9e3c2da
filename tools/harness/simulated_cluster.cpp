#include "tools/harness/simulated_cluster.h"

namespace throng {

void SimulatedCluster::Edge::Kill() {
  server.reset();
  link.reset();
  broker.Disconnect();
}

void SimulatedCluster::StartWorld(Server& server, const AuthOptions& auth) {
  world_broker_ = &broker_.Connect();
  claim_ = std::make_unique<NameClaim>(*world_broker_, kName, WorldId{++worlds_}, 0);
  world_ = std::make_unique<WorldLink>(server, *world_broker_, *claim_, EdgeKeys(auth, true));
}

void SimulatedCluster::KillWorld() {
  world_.reset();
  world_broker_->Disconnect();
}

SimulatedCluster::Edge& SimulatedCluster::AddEdge(EdgeOptions options) {
  Edge& edge = edges_.emplace_back(next_address_, broker_.Connect());
  ++next_address_.port;
  while (edge.transports.size() < shards_) edge.transports.push_back(&network_.Listen(edge.address.port));
  options.cluster = kName;
  options.id = edges_.size();
  options.name = "edge-" + std::to_string(options.id);
  options.endpoints.addresses = {edge.address};
  edge.link.emplace(edge.broker, options, edge.transports);
  return edge;
}

void SimulatedCluster::CarryCommands() {
  broker_.AdvanceTo(network_.Now());
  for (Edge& edge : edges_) {
    if (!edge.link || edge.is_paused) continue;
    edge.link->Receive(network_.Now());
    edge.link->Send();
  }
  if (world_) world_->Receive(network_.Now());
}

void SimulatedCluster::CarryFrames() {
  if (world_) world_->Send();
  for (Edge& edge : edges_) {
    if (!edge.link || edge.is_paused) continue;
    edge.link->Receive(network_.Now());
    if (edge.server && edge.server != edge.link->GetServer()) edge.server->Retire();
    edge.server = edge.link->GetServer();
  }
}

std::vector<Shard*> SimulatedCluster::Shards() const {
  std::vector<Shard*> shards;
  for (const Edge& edge : edges_) {
    if (!edge.server || edge.is_paused) continue;
    for (const auto& shard : edge.server->Shards()) shards.push_back(shard.get());
  }
  return shards;
}

}  // namespace throng
