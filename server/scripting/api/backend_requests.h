// Throng.Request: the scripts' requests to the studio's services, from the call until its callback has run.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <vector>

#include "common/base/rate_limit.h"
#include "server/content/backend_messages.h"
#include "server/scripting/binding.h"

namespace throng {

struct ScriptContext;

// Whether a queue is full is decided here, from what the scripts have asked and been told, so a replay
// decides the same.
class BackendRequests {
 public:
  static constexpr size_t kMaxPendingBytes = size_t{64} << 20;  // for each service

  BackendRequests(ScriptContext& context, size_t services) : context_(context), stats_(services) {}

  static void Open(lua_State* lua);

  void Receive(BackendReply reply) { replies_.push_back(std::move(reply)); }

  // Runs as many callbacks as one tick has time for.
  void Deliver();

  std::span<const ServiceStats> Stats() const { return stats_; }

 private:
  struct Pending {
    size_t service = 0;
    size_t bytes = 0;
    Reference callback;  // or none
  };

  static int Start(lua_State* lua);
  void Finish(const BackendReply& reply, const Pending& request);

  ScriptContext& context_;
  std::vector<ServiceStats> stats_;
  std::map<uint64_t, Pending> pending_;
  std::deque<BackendReply> replies_;
  uint64_t last_number_ = 0;
  RateLimit warnings_{1, 10};
};

}  // namespace throng
