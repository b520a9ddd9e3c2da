// The admin port: health, metrics, the JSON API and the inspector, on threads of its own.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "server/admin/guard.h"
#include "server/admin/metrics.h"
#include "server/admin/world_routes.h"
#include "server/config/settings/settings.h"

namespace throng {

class Admin {
 public:
  // The server is unhealthy once the tick thread has ended no wake for this long.
  static constexpr Duration kHangLimit = std::chrono::seconds(2);

  // Serves until destroyed.
  Admin(RunningServer& running, std::unique_ptr<HttpPort> port, const Settings& settings,
        std::vector<std::string> tokens, Record shown_settings);

  void ShowSettings(Record settings);

 private:
  struct Route {
    std::string_view method;
    std::string_view pattern;  // a * stands for any one word
    std::function<HttpAnswer(const RouteCall&)> answer;
    bool is_open = false;  // without a token
  };

  std::vector<Route> MakeRoutes();
  HttpAnswer Answer(const HttpCall& call) const;
  HttpAnswer Health(bool must_take_joins) const;
  Metrics ReadMetrics() const;

  RunningServer& running_;
  const int max_clients_;
  const std::vector<std::string> services_;
  const Guard guard_;
  const HttpAnswer page_;
  const std::vector<Route> routes_ = MakeRoutes();

  mutable std::mutex mutex_;
  Record shown_settings_;

  std::unique_ptr<HttpPort> port_;  // last, since its threads use the rest
};

}  // namespace throng
