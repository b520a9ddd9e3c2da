// Carries the scripts' requests to the services that the settings name, and their replies back.
#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "server/backend/http_client.h"
#include "server/config/settings/settings.h"

namespace throng {

class Backend {
 public:
  // No request to a service starts while this much of its replies waits for a tick.
  static constexpr size_t kMaxWaitingReplyBytes = size_t{2} << 20;

  // A bearer token for each service, or an empty one.
  Backend(const Settings& settings, std::vector<std::string> tokens);

  // For a server that this outlives.
  BackendOptions Options();

 private:
  struct Inbox {
    std::deque<BackendReply> replies;
    size_t bytes = 0;
  };

  void Send(BackendRequest request);
  std::vector<BackendReply> TakeReplies();

  const Settings settings_;
  const std::vector<std::string> tokens_;

  std::mutex mutex_;
  std::vector<Inbox> inboxes_;  // by service
  size_t next_inbox_ = 0;

  std::deque<HttpClient> clients_;  // one for each service, so that a slow one holds up no other
};

}  // namespace throng
