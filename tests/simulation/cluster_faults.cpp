#include "tests/simulation/cluster_faults.h"

#include <algorithm>

namespace throng {
namespace {

constexpr int kShortFaultFrames = 3 * kFramesPerSecond;
constexpr int kLongFaultFrames = 14 * kFramesPerSecond;
constexpr size_t kMaxEdgesEver = 6;

}  // namespace

ClusterFaults::ClusterFaults(Harness& harness, AuthOptions auth, bool has_long_outages, Random& random)
    : cluster_(*harness.Cluster()),
      auth_(std::move(auth)),
      random_(random),
      longest_fault_(has_long_outages ? kLongFaultFrames : kShortFaultFrames) {
  cluster_.LinkOfWorld() = DrawWeather();
  for (SimulatedCluster::Edge& edge : cluster_.Edges()) edge.broker.link = DrawWeather();
}

BrokerLink ClusterFaults::DrawWeather() {
  if (random_.Chance(0.3)) return {};
  return {Duration{random_.Below(40'000)}, Duration{random_.Chance(0.3) ? random_.Below(30'000) : 0},
          random_.Chance(0.5) ? random_.Between(0, 0.05) : 0, random_.Between(0, 0.05)};
}

void ClusterFaults::AddEdge() { cluster_.AddEdge({.auth = auth_}).broker.link = DrawWeather(); }

// The first edge stays, as a load balancer's address would.
void ClusterFaults::Disturb() {
  RemoveDrained();
  if (fault_frames_left_ > 0 && --fault_frames_left_ == 0) EndFault();
  if (fault_frames_left_ == 0 && random_.Chance(0.003)) StartFault();
  if (cluster_.Edges().size() == kMaxEdgesEver || !random_.Chance(0.003)) return;
  SimulatedCluster::Edge& edge =
      cluster_.Edges()[1 + random_.Below(static_cast<uint32_t>(cluster_.Edges().size() - 1))];
  if (edge.link) random_.Chance(0.6) ? edge.Kill() : edge.link->Drain();
  AddEdge();
}

void ClusterFaults::StartFault() {
  fault_frames_left_ = 1 + static_cast<int>(random_.Below(static_cast<uint32_t>(longest_fault_)));
  SimulatedCluster::Edge& edge =
      cluster_.Edges()[random_.Below(static_cast<uint32_t>(cluster_.Edges().size()))];
  const uint32_t fault = random_.Below(6);
  edge.is_paused = fault == 0;
  edge.broker.link.loses_sent = fault == 1 || fault == 3;
  edge.broker.link.loses_received = fault == 2 || fault == 3;
  cluster_.GetBroker().is_down = fault == 4;
  if (fault != 5) return;
  // For longer, the edges would rightly take the world for gone.
  cluster_.LinkOfWorld().loses_sent = cluster_.LinkOfWorld().loses_received = true;
  fault_frames_left_ = std::min(fault_frames_left_, kShortFaultFrames / 2);
}

void ClusterFaults::EndFault() {
  cluster_.GetBroker().is_down = cluster_.LinkOfWorld().loses_sent = cluster_.LinkOfWorld().loses_received =
      false;
  for (SimulatedCluster::Edge& edge : cluster_.Edges())
    edge.is_paused = edge.broker.link.loses_sent = edge.broker.link.loses_received = false;
}

void ClusterFaults::RemoveDrained() {
  for (SimulatedCluster::Edge& edge : cluster_.Edges()) {
    if (!edge.link || !edge.link->IsDraining() || !edge.server || edge.is_paused) continue;
    if (std::ranges::any_of(edge.server->Shards(), &Shard::HasConnections)) continue;
    edge.link->Close();
    edge.Kill();
  }
}

void ClusterFaults::Rest() {
  RemoveDrained();
  EndFault();
  cluster_.LinkOfWorld().loss = 0;
  for (SimulatedCluster::Edge& edge : cluster_.Edges()) edge.broker.link.loss = 0;
}

}  // namespace throng
