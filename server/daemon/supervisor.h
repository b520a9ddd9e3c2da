// The main thread's work: signals, the files that are live, and the way to the end.
#pragma once

#include <asio/io_context.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>

#include <csignal>
#include <functional>
#include <list>

#include "server/admin/admin.h"
#include "server/auth/key_ring.h"
#include "server/config/settings/live_settings.h"
#include "server/daemon/logging.h"

namespace throng {

class Supervisor {
 public:
  static constexpr Duration kPollInterval = std::chrono::milliseconds(20);

  struct Role {
    Admin& admin;
    TokenChecker& tokens;
    std::function<void()> apply_settings;
    std::function<void(bool drains, Instant now)> on_stop;  // for SIGTERM or SIGINT
    std::function<bool(Instant now)> goes_on;               // every kPollInterval
  };

  // A signal from here on waits for Run.
  Supervisor(LiveSettings& settings, KeyRing& keys, Logging& logging)
      : settings_(settings), keys_(keys), logging_(logging) {}

  // While it runs.
  void Every(Duration interval, std::function<void()> work);

  // Returns when it is time to exit, and leaves the process a few seconds for that.
  void Run(const Role& role);

 private:
  void Repeat(asio::steady_timer& timer, Duration interval, std::function<void()> work);
  void AwaitSignal(const Role& role);
  void Stop(int signal, const Role& role);
  void Apply(const ReloadReport& report, const Role& role);
  void PollKeys(TokenChecker& tokens);

  LiveSettings& settings_;
  KeyRing& keys_;
  Logging& logging_;
  asio::io_context io_;
  asio::signal_set signals_{io_, SIGTERM, SIGINT, SIGHUP};
  std::list<asio::steady_timer> timers_;
  bool is_stopping_ = false;
};

}  // namespace throng
