// One reading of all that the server counts, and its text for Prometheus.
#pragma once

#include <string>
#include <vector>

#include "server/threads/running_edge.h"
#include "server/threads/running_server.h"

namespace throng {

struct Metrics {
  TickStats tick;
  ShardStats shards;
  int clients = 0;
  int max_clients = 0;
  bool is_draining = false;
  bool is_overloaded = false;
  std::vector<std::string> services;
  int suspended = 0;  // among the clients
  uint64_t resumes = 0;

  // Of a world, whose shards are those of all its edges.
  std::optional<ClusterReport> cluster;
  bool has_broker = false;
};

std::string WriteMetrics(const Metrics& metrics);
std::string WriteMetrics(const EdgeStatus& edge);

}  // namespace throng
