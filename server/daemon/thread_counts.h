// How many threads the daemon runs where the settings leave that to it.
#pragma once

#include <sched.h>

#include <algorithm>

#include "server/config/settings/settings.h"

namespace throng {

inline int UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

inline int ShardCount(const Settings& settings) {
  constexpr int kMost = 16;
  return settings.shards > 0 ? settings.shards : std::clamp(UsableCores() - 1, 1, kMost);
}

// Where there are shards, they have the other cores.
inline int TickThreadCount(const Settings& settings, bool has_shards) {
  constexpr int kMost = 4;
  if (settings.tick_threads > 0) return settings.tick_threads;
  return has_shards ? 1 : std::clamp(UsableCores() / 2, 1, kMost);
}

}  // namespace throng
