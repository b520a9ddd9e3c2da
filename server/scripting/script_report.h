// What the admin port shows of the scripts: their recent errors, and where their time goes.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "common/base/time.h"

namespace throng {

struct ScriptError {
  std::string message;
  std::string during;                  // such as the hook
  std::vector<std::string> traceback;  // the innermost call first
  uint64_t count = 0;                  // at this place
  FrameNumber frame;                   // of the last
};

struct FunctionTime {
  std::string file;
  int line = 0;
  std::string name;
  uint64_t calls = 0;  // by the server
  std::chrono::nanoseconds time{};
};

struct ScriptReport {
  std::vector<ScriptError> errors;  // the newest first
  std::vector<FunctionTime> functions;
};

}  // namespace throng
