// The thread that owns all actors. An Asio timer wakes it once a frame.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <thread>

#include "server/clock.h"

namespace throng {

class TickThread {
 public:
  // Runs until destroyed. `wake` is told when it was due.
  explicit TickThread(std::function<void(Instant due)> wake);

  uint64_t Wakes() const { return wakes_; }
  uint64_t Overruns() const { return overruns_; }

 private:
  void Run(const std::stop_token& stop);

  std::function<void(Instant)> wake_;
  std::atomic<uint64_t> wakes_ = 0;
  std::atomic<uint64_t> overruns_ = 0;
  std::jthread thread_;
};

}  // namespace throng
