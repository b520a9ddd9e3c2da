#include "server/tick_thread.h"

#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>
#include <pthread.h>

#include "server/wake_schedule.h"

namespace throng {

TickThread::TickThread(std::function<void(Instant)> wake)
    : wake_(std::move(wake)), thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void TickThread::Run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "tick");
  asio::io_context io;
  asio::steady_timer timer(io);
  WakeSchedule schedule(ReadClock());
  while (!stop.stop_requested()) {
    timer.expires_at(schedule.Due());
    timer.async_wait([&](const asio::error_code& /*never_cancelled*/) { wake_(schedule.Due()); });
    io.run();
    io.restart();
    ++wakes_;
    if (schedule.Advance(ReadClock())) ++overruns_;
  }
}

}  // namespace throng
