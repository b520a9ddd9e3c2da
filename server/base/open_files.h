// The process's limit on open files, of which each WebSocket takes one.
#pragma once

#include <sys/resource.h>

#include <cstddef>

namespace throng {

// To the most that it is allowed, which it returns.
inline size_t RaiseOpenFileLimit() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const rlimit most{files.rlim_max, files.rlim_max};
  return setrlimit(RLIMIT_NOFILE, &most) == 0 ? most.rlim_cur : files.rlim_cur;
}

}  // namespace throng
