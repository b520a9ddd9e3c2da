// throngd, the Throng server.
#include <CLI/CLI.hpp>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "common/base/secrets.h"
#include "server/daemon/daemon.h"

namespace {

// With the status that a shell gives a process that the signal has killed.
void ExitBySignal(int signal) { _exit(128 + signal); }

int Main(int argc, char** argv) {
  // A container's first process ignores a signal that has no handler. SIGALRM is the backstop of a shutdown,
  // and the supervisor takes over the other two once the settings have been read.
  for (const int signal : {SIGALRM, SIGTERM, SIGINT}) std::ignore = std::signal(signal, ExitBySignal);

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

  // A closed pipe or a limit on files is then an error of one write.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::ignore = std::signal(signal, SIG_IGN);
  const throng::Result<> outcome = throng::RunDaemon(sources);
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
