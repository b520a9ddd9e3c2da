// What an operator decides about a game's scripts.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "common/base/time.h"
#include "common/values/value.h"
#include "server/content/backend_messages.h"

namespace throng {

struct ScriptLimits {
  int64_t instructions = 1'000'000;  // of one call
  size_t bytes = size_t{64} << 20;
};

enum class Severity : uint8_t { kInfo, kWarning, kError };

struct ScriptOptions {
  ScriptLimits limits;
  std::vector<Value> settings;  // one for each that the game declares
  std::function<void(Severity, const std::string& line)> log = [](Severity, const std::string&) {};
  BackendOptions backend;
  std::chrono::nanoseconds (*stopwatch)() = nullptr;  // with one, the time in scripts is added up
};

}  // namespace throng
