#include "server/daemon/lifetime.h"

#include <spdlog/spdlog.h>

#include <algorithm>

namespace throng {
namespace {

// How long a shutdown waits for clients, and then for Agones, to acknowledge it.
constexpr Duration kFarewellLimit = std::chrono::seconds(1);

}  // namespace

Lifetime::Lifetime(RunningServer& running, const Settings& settings, std::optional<uint16_t> agones_port)
    : running_(running), settings_(settings) {
  if (agones_port) agones_.emplace(*agones_port);
}

void Lifetime::Stop(bool drains, Instant now) {
  is_signalled_ = true;
  running_.server.Drain();
  if (!drains && stage_ < Stage::kClosing) Enter(Stage::kClosing, now);
}

// Agones answers a shutdown with SIGTERM, and would restart a server that exited before that.
bool Lifetime::Poll(Instant now) {
  const TickStats tick = running_.tick.Stats();
  if (running_.edges != nullptr && stage_ < Stage::kClosing) CheckCluster(now);
  Advance(now, tick);
  if (!agones_ || failure_) return stage_ != Stage::kOver;
  agones_->Poll(
      now, {tick.wakes.count, running_.server.ClientCount(), settings_.max_clients, stage_ == Stage::kServing,
            stage_ == Stage::kOver, std::chrono::seconds(settings_.empty_seconds)});
  if (agones_->HasStoodEmpty() && !running_.server.IsDraining()) {
    spdlog::info("this allocated server has stood empty for Server.EmptySeconds");
    running_.server.Drain();
  }
  return stage_ != Stage::kOver || !is_signalled_ ||
         (!agones_->HasShutDown() && now - entered_ < kFarewellLimit);
}

void Lifetime::Enter(Stage stage, Instant now) {
  stage_ = stage;
  entered_ = now;
  if (stage == Stage::kClosing) std::ranges::for_each(running_.shards, &ShardThread::Close);
  if (stage == Stage::kClosing && running_.edges != nullptr) running_.edges->With(&WorldLink::Close);
  if (stage == Stage::kSaving) running_.server.Stop();
}

void Lifetime::Advance(Instant now, const TickStats& tick) {
  using std::chrono::seconds;
  const int clients = running_.server.ClientCount();
  if (stage_ == Stage::kServing && running_.server.IsDraining()) {
    spdlog::info("draining: joins are refused, and {} clients have {} s to leave", clients,
                 settings_.drain_seconds);
    Enter(Stage::kDraining, now);
  }
  if (stage_ == Stage::kDraining && (clients == 0 || now - entered_ >= seconds(settings_.drain_seconds))) {
    spdlog::info("drained, with {} clients left; shutting down", clients);
    Enter(Stage::kClosing, now);
  }
  if (stage_ == Stage::kClosing && AreAll(running_.shards, ShardThread::State::kClosed))
    Enter(Stage::kSaving, now);
  if (stage_ != Stage::kSaving) return;

  const bool has_saved = tick.has_stopped && tick.PendingRequests() == 0;
  if (has_saved && (AreAll(running_.shards, ShardThread::State::kEmpty) || now - entered_ >= kFarewellLimit))
    return Enter(Stage::kOver, now);
  if (has_saved || now - entered_ < seconds(settings_.shutdown_seconds)) return;
  spdlog::error("Backend.ShutdownSeconds has run out: {} requests are unanswered{}", tick.PendingRequests(),
                tick.has_stopped ? "" : ", and OnLeave has not run for every client");
  Enter(Stage::kOver, now);
}

void Lifetime::CheckCluster(Instant now) {
  failure_ = running_.edges->With(&WorldLink::Failure);
  if (!failure_) failure_ = running_.edges->GetBroker().Failure();
  if (failure_) Enter(Stage::kClosing, now);
}

}  // namespace throng
