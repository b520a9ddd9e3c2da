// The daemon's log, on standard output.
#pragma once

#include <spdlog/logger.h>

#include <memory>
#include <string>

#include "server/config/settings/settings.h"

namespace throng {

// Lines go through a queue that drops its oldest, so a stalled reader of the log never stalls a tick.
class Logging {
 public:
  explicit Logging(const Settings& settings);
  Logging(const Logging&) = delete;
  Logging& operator=(const Logging&) = delete;

  // Writes what is queued.
  ~Logging();

  void SetLevel(const Settings& settings);

  // At any level, for the lines that programs wait for.
  void Announce(const std::string& line) { announcer_->info("{}", line); }

 private:
  // Freed only after the log's thread is joined: ThreadSanitizer cannot see the counting inside libspdlog.
  std::shared_ptr<spdlog::logger> logger_;
  std::shared_ptr<spdlog::logger> announcer_;
};

}  // namespace throng
