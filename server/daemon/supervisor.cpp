#include "server/daemon/supervisor.h"

#include <spdlog/spdlog.h>

#include "server/base/clock.h"

namespace throng {
namespace {

constexpr Duration kStatusInterval = std::chrono::seconds(10);

void PollScripts(ScriptWatch& scripts, Server& server) {
  std::optional<Result<ScriptSources>> saved = scripts.Poll();
  if (saved && *saved) server.ReloadScripts(std::move(**saved));
  if (saved && !*saved) spdlog::error("keeping the running scripts: {}", saved->GetError().message);
}

void PollCertificate(Certificate& certificate) {
  const std::optional<Result<>> saved = certificate.Poll(ReadClock());
  if (saved && *saved) spdlog::info("reloaded WebSocket.CertificateFile");
  if (saved && !*saved) spdlog::error("keeping the running certificate: {}", saved->GetError().message);
}

}  // namespace

ViewSettings ViewSettingsOf(const Settings& settings) {
  return {settings.foreground_cap,     settings.midground_cap,     settings.max_kbit_per_second,
          settings.max_foreground_cap, settings.max_midground_cap, settings.max_priorities,
          settings.max_origins};
}

void Supervisor::Run(const Charges& charges) {
  AwaitSignal(charges);
  Every(FileWatch::kPollInterval, [&] {
    Apply(settings_.Poll(ReadClock()), charges);
    PollKeys(charges.running.server);
    if (Certificate* certificate = keys_.GetCertificate()) PollCertificate(*certificate);
  });
  Every(ScriptWatch::kPollInterval, [&] { PollScripts(charges.scripts, charges.running.server); });
  Every(kStatusInterval, [&] { ReportStatus(charges.running); });
  Every(Lifetime::kPollInterval, [&] {
    if (!charges.lifetime.Poll(ReadClock())) io_.stop();
  });
  io_.run();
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
    signal == SIGHUP ? Apply(settings_.Reload(), charges) : charges.lifetime.Receive(signal, ReadClock());
    AwaitSignal(charges);
  });
}

void Supervisor::Apply(const ReloadReport& report, const Charges& charges) {
  if (!report.notes.empty()) {
    logging_.SetLevel(settings_.Current());
    charges.running.server.SetViewSettings(ViewSettingsOf(settings_.Current()));
    charges.running.server.SetGameSettings(settings_.GameValues());
    charges.admin.ShowSettings(settings_.List());
  }
  for (const std::string& line : report.notes) spdlog::info("{}", line);
  for (const std::string& line : report.warnings) spdlog::warn("{}", line);
  for (const std::string& line : report.errors) spdlog::error("{}", line);
}

void Supervisor::PollKeys(Server& server) {
  const std::optional<Result<>> saved = keys_.Poll(ReadClock());
  if (!saved) return;
  if (!*saved) return spdlog::error("keeping the running keys: {}", saved->GetError().message);
  server.SetTokenKeys(keys_.Options().token_keys);
  spdlog::info("reloaded Auth.TokenKeyFile: valid keys now number {}", keys_.Options().token_keys.size());
  if (const std::optional<std::string> warning = keys_.Warning()) spdlog::warn("{}", *warning);
}

// Silent while the server is empty and on time.
void Supervisor::ReportStatus(const RunningServer& running) {
  const TickStats before = std::exchange(reported_, running.tick.Stats());
  const uint64_t overruns = reported_.overruns - before.overruns;
  const int clients = running.server.ClientCount();
  if (clients == 0 && overruns == 0) return;
  const auto [writes, calls, poses] = reported_.refused;
  spdlog::info("{} clients, {} actors, {} of {} frames overran; so far {} requests refused, {} script errors",
               clients, reported_.actors, overruns, reported_.wakes.count - before.wakes.count,
               writes + calls + poses, reported_.script_failures);
}

}  // namespace throng
