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

void Supervisor::Run(const Charges& charges) {
  AwaitSignal(charges);
  Every(FileWatch::kPollInterval, [&] {
    Apply(settings_.Poll(ReadClock()), charges);
    PollKeys(charges.tokens);
    if (Certificate* certificate = keys_.GetCertificate()) PollCertificate(*certificate);
  });
  Every(kPollInterval, [&] {
    if (!charges.goes_on(ReadClock())) io_.stop();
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

void Supervisor::AwaitSignal(const Charges& charges) {
  signals_.async_wait([&](const asio::error_code& error, int signal) {
    if (error) return;
    signal == SIGHUP ? Apply(settings_.Reload(), charges) : charges.on_signal(signal, ReadClock());
    AwaitSignal(charges);
  });
}

void Supervisor::Apply(const ReloadReport& report, const Charges& charges) {
  if (!report.notes.empty()) {
    logging_.SetLevel(settings_.Current());
    charges.apply_settings();
    charges.admin.ShowSettings(settings_.List());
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
