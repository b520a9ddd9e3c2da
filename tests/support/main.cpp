#define CATCH_CONFIG_RUNNER
#include <spdlog/spdlog.h>

#include <csignal>
#include <cstdlib>

#include "tests/support/catch.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that fails the test
  // RapidCheck would seed itself from the clock. Set RC_PARAMS to try other cases.
  setenv("RC_PARAMS", "seed=1", 0);  // NOLINT(concurrency-mt-unsafe): there is one thread so far
  std::signal(SIGPIPE, SIG_IGN);
  spdlog::set_level(spdlog::level::off);
  Catch::Session session;
  session.configData().filenamesAsTags = true;  // by which CMake picks those that also run through edges
  return session.run(argc, argv);
}
