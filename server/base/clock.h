// The real clocks. Only the threads of the daemon and of the tools read them; all else is handed the time.
#pragma once

#include <chrono>
#include <ctime>

#include "common/base/time.h"

namespace throng {

inline Instant ReadClock() {
  return std::chrono::time_point_cast<Duration>(std::chrono::steady_clock::now());
}

// Seconds since 1970.
inline double ReadCalendar() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

inline std::chrono::nanoseconds ThreadCpuTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace throng
