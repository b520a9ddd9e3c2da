// The main thread's work: signals, the files that are live, the status line, and the way to the end.
#pragma once

#include <asio/io_context.hpp>
#include <asio/signal_set.hpp>
#include <asio/steady_timer.hpp>

#include <csignal>
#include <functional>
#include <list>

#include "server/admin/admin.h"
#include "server/auth/key_ring.h"
#include "server/config/game_files/game_folder.h"
#include "server/config/settings/live_settings.h"
#include "server/daemon/lifetime.h"
#include "server/daemon/logging.h"

namespace throng {

ViewSettings ViewSettingsOf(const Settings& settings);

class Supervisor {
 public:
  struct Charges {
    RunningServer& running;
    ScriptWatch& scripts;
    Admin& admin;
    Lifetime& lifetime;
  };

  // A signal from here on waits for Run.
  Supervisor(LiveSettings& settings, KeyRing& keys, Logging& logging)
      : settings_(settings), keys_(keys), logging_(logging) {}

  // Returns when it is time to exit.
  void Run(const Charges& charges);

 private:
  void Every(Duration interval, std::function<void()> work);
  void Repeat(asio::steady_timer& timer, Duration interval, std::function<void()> work);
  void AwaitSignal(const Charges& charges);
  void Apply(const ReloadReport& report, const Charges& charges);
  void PollKeys(Server& server);
  void ReportStatus(const RunningServer& running);

  LiveSettings& settings_;
  KeyRing& keys_;
  Logging& logging_;
  asio::io_context io_;
  asio::signal_set signals_{io_, SIGTERM, SIGINT, SIGHUP};
  std::list<asio::steady_timer> timers_;
  TickStats reported_;
};

}  // namespace throng
