#include "server/daemon/supervisor.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include "server/base/clock.h"

namespace throng {
namespace {

// A thread that is stuck in a script, or in a write to the log or the disk, can never be joined. SIGALRM then
// ends the process.
constexpr unsigned kTeardownSeconds = 10;

void PollCertificate(Certificate& certificate) {
  const std::optional<Result<>> saved = certificate.Poll(ReadClock());
  if (saved && *saved) spdlog::info("reloaded WebSocket.CertificateFile");
  if (saved && !*saved) spdlog::error("keeping the running certificate: {}", saved->GetError().message);
}

}  // namespace

void Supervisor::Run(const Role& role) {
  AwaitSignal(role);
  Every(FileWatch::kPollInterval, [&] {
    Apply(settings_.Poll(ReadClock()), role);
    PollKeys(role.tokens);
    if (Certificate* certificate = keys_.GetCertificate()) PollCertificate(*certificate);
  });
  Every(kPollInterval, [&] {
    if (!role.goes_on(ReadClock())) io_.stop();
  });
  io_.run();
  alarm(kTeardownSeconds);
}

void Supervisor::Every(Duration interval, std::function<void()> work) {
  Repeat(timers_.emplace_back(io_), interval, std::move(work));
}

void Supervisor::Repeat(asio::steady_timer& timer, Duration interval, std::function<void()> work) {
  timer.expires_after(interval);
  timer.async_wait([this, &timer, interval, work = std::move(work)](const asio::error_code& error) mutable {
    if (error) return;
    work();
    Repeat(timer, interval, std::move(work));
  });
}

void Supervisor::AwaitSignal(const Role& role) {
  signals_.async_wait([&](const asio::error_code& error, int signal) {
    if (error) return;
    signal == SIGHUP ? Apply(settings_.Reload(), role) : Stop(signal, role);
    AwaitSignal(role);
  });
}

void Supervisor::Stop(int signal, const Role& role) {
  const bool drains =
      !std::exchange(is_stopping_, true) && signal == SIGTERM && settings_.Current().drain_on_sigterm;
  spdlog::info("{} received{}", signal == SIGTERM ? "SIGTERM" : "SIGINT", drains ? "" : ", shutting down");
  role.on_stop(drains, ReadClock());
}

void Supervisor::Apply(const ReloadReport& report, const Role& role) {
  if (!report.notes.empty()) {
    logging_.SetLevel(settings_.Current());
    role.apply_settings();
    role.admin.ShowSettings(settings_.List());
  }
  for (const std::string& line : report.notes) spdlog::info("{}", line);
  for (const std::string& line : report.warnings) spdlog::warn("{}", line);
  for (const std::string& line : report.errors) spdlog::error("{}", line);
}

void Supervisor::PollKeys(TokenChecker& tokens) {
  const std::optional<Result<>> saved = keys_.Poll(ReadClock());
  if (!saved) return;
  if (!*saved) return spdlog::error("keeping the running keys: {}", saved->GetError().message);
  tokens.SetKeys(keys_.Options().token_keys);
  spdlog::info("reloaded Auth.TokenKeyFile: valid keys now number {}", keys_.Options().token_keys.size());
  if (const std::optional<std::string> warning = keys_.Warning()) spdlog::warn("{}", *warning);
}

}  // namespace throng
