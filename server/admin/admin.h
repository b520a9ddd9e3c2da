// The admin port: it guards and finds the routes that it is given, on threads of its own.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "server/admin/guard.h"
#include "server/config/settings/settings.h"

namespace throng {

// A process is unhealthy once its main loop has ended no wake for this long.
inline constexpr Duration kHangLimit = std::chrono::seconds(2);

struct AdminRoute {
  // The words are those that stand for the stars of the pattern.
  using Handler = std::function<HttpAnswer(const HttpCall& http, std::span<const std::string> words)>;

  std::string_view method;
  std::string_view pattern;  // a * stands for any one word
  Handler answer;
  bool is_open = false;  // without a token
};

class Admin {
 public:
  // Serves until destroyed.
  Admin(std::vector<AdminRoute> routes, std::unique_ptr<HttpPort> port, const Settings& settings,
        std::vector<std::string> tokens, Record shown_settings);

  void ShowSettings(Record settings);

 private:
  HttpAnswer Answer(const HttpCall& call) const;

  const Guard guard_;
  const std::string run_;  // ids name other things in another run
  std::vector<AdminRoute> routes_;

  mutable std::mutex mutex_;
  Record shown_settings_;

  std::unique_ptr<HttpPort> port_;  // last, since its threads use the rest
};

}  // namespace throng
