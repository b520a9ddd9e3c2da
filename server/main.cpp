// throngd, the Throng server.
#include <CLI/CLI.hpp>
#include <spdlog/async.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <iostream>

#include "common/secrets.h"
#include "server/daemon.h"

namespace {

// Lines go through a queue that drops its oldest, so a stalled reader of the log never stalls a tick.
void StartLogging() {
  spdlog::set_default_logger(spdlog::create_async_nb<spdlog::sinks::stdout_color_sink_mt>("throngd"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v", spdlog::pattern_time_type::utc);
}

int Main(int argc, char** argv) {
  throng::SettingSources sources{.environment = throng::ReadEnvironment()};
  CLI::App app{"The Throng game server.", "throngd"};
  app.failure_message([](const CLI::App* failed, const CLI::Error& error) {
    return throng::HideSecrets(CLI::FailureMessage::simple(failed, error));
  });
  app.set_version_flag("--version", "throngd " THRONG_VERSION);
  app.add_option("--config", sources.file, "The settings file, which is watched for changes")
      ->type_name("FILE");
  app.add_option("--set", sources.flags, "Overrides one setting; may be repeated")
      ->type_name("Key.Path=VALUE")
      ->allow_extra_args(false);
  app.get_option("--config")->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  CLI11_PARSE(app, argc, argv);

  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  StartLogging();

  // Freed only after the log's thread is joined: ThreadSanitizer cannot see the counting inside libspdlog.
  const auto logger = spdlog::default_logger();
  const throng::Result<> outcome = throng::RunDaemon(sources);
  spdlog::shutdown();
  if (!outcome) std::cerr << "throngd: " << outcome.GetError().message << '\n';
  return outcome ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "throngd: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
