// Carries the scripts' requests to the services that the settings name, and their replies back.
#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "server/backend/http_client.h"
#include "server/config/settings.h"

namespace throng {

class Backend {
 public:
  // A bearer token for each service, or an empty one.
  Backend(const Settings& settings, std::vector<std::string> tokens);

  // For a server that this outlives.
  BackendOptions Options();

 private:
  void Send(BackendRequest request);

  const Settings settings_;
  const std::vector<std::string> tokens_;

  std::mutex mutex_;
  std::vector<BackendReply> replies_;

  std::deque<HttpClient> clients_;  // one for each service, so that a slow one holds up no other
};

}  // namespace throng
