// The thread of a world's link to its edges.
#pragma once

#include <pthread.h>

#include <functional>
#include <mutex>
#include <thread>

#include "server/base/clock.h"
#include "server/cluster/nats_broker.h"
#include "server/cluster/world/world_link.h"

namespace throng {

class WorldLinkThread {
 public:
  // It takes the edges' commands a few times a frame: waking for each message would cost more with every
  // edge.
  static constexpr Duration kReceiveInterval = std::chrono::milliseconds(4);

  // Runs until destroyed.
  WorldLinkThread(WorldLink& link, const NatsBroker& broker)
      : link_(link), broker_(broker), thread_([this](const std::stop_token& stop) { Run(stop); }) {}

  // For any thread. The link waits meanwhile.
  auto With(const auto& use) {
    const std::scoped_lock lock(mutex_);
    return std::invoke(use, link_);
  }

  const NatsBroker& GetBroker() const { return broker_; }

 private:
  void Run(const std::stop_token& stop) {
    pthread_setname_np(pthread_self(), "link");
    for (FrameNumber next; !stop.stop_requested(); link_.Feed().Await(next, kReceiveInterval)) {
      const std::scoped_lock lock(mutex_);
      link_.Receive(ReadClock());
      link_.Send();
      next = link_.NextFrame();
    }
  }

  WorldLink& link_;
  const NatsBroker& broker_;
  std::mutex mutex_;
  std::jthread thread_;
};

}  // namespace throng
