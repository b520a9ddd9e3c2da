// One reading of all that the server counts, as Prometheus metrics or as JSON.
#pragma once

#include <string>
#include <vector>

#include "common/values/json.h"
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
};

std::string WriteMetrics(const Metrics& metrics);
Json StatusJson(const Metrics& metrics, const GameDefinition& game);

}  // namespace throng
