// Calls the functions of scripts, and logs and counts the calls that fail.
#pragma once

#include "common/base/keyed_rate_limits.h"
#include "server/scripting/modules.h"

namespace throng {

struct ScriptContext;

// For the end of a line in the log. It is empty if the error's own place says all.
std::string DescribeTraceback(const std::vector<std::string>& traceback);

class Invoker {
 public:
  static constexpr size_t kMaxErrorBytes = 1000;
  static constexpr size_t kMaxRecentErrors = 50;

  explicit Invoker(ScriptContext& context) : context_(context) {}

  bool Has(const std::string& path, std::string_view function);

  // Returns false if the script has the function and it failed.
  bool Call(const std::string& path, std::string_view function, const Sandbox::StackAccess& push_arguments,
            const Sandbox::StackAccess& take = {});
  bool Call(Modules::Script script, std::string_view function, const Sandbox::StackAccess& push_arguments,
            const Sandbox::StackAccess& take = {});

  // Returns whether it is no error.
  bool Report(const Result<>& outcome, std::string_view during);

  // So that new code's first error is logged, even at an old one's place.
  void ForgetErrors() { lines_ = {}; }
  uint64_t Failures() const { return failures_; }
  const std::vector<ScriptError>& RecentErrors() const { return recent_; }

 private:
  // Onto the main thread's stack. If there is no such function it pushes nothing, and returns false.
  bool PushFunction(Modules::Script script, std::string_view function);

  ScriptContext& context_;
  uint64_t failures_ = 0;
  std::vector<ScriptError> recent_;     // the newest first, and one for each place
  KeyedRateLimits<std::string> lines_;  // by the place of the error
  RateLimit all_lines_{20, 100};
};

}  // namespace throng
