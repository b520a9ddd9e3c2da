#include "tools/rig.h"

#include <stdexcept>

#include "server/clock.h"

namespace throng {
namespace {

std::vector<Transport*> Listeners(SimulatedNetwork& network, size_t count) {
  std::vector<Transport*> listeners(count);
  for (Transport*& listener : listeners) listener = &network.Listen(Rig::kAddress.port);
  return listeners;
}

}  // namespace

Rig::Rig(GameContent game, const RigOptions& options)
    : network_(options.seed, options.start),
      listeners_(Listeners(network_, options.shards)),
      server_(std::move(game), options.server, listeners_),
      start_(options.start) {
  if (const Result<> started = server_.Start(); !started)
    throw std::runtime_error(started.GetError().message);
}

Traffic Rig::ServerTraffic() const {
  Traffic total;
  for (const Transport* listener : listeners_) {
    total.received += listener->TotalTraffic().received;
    total.sent += listener->TotalTraffic().sent;
  }
  return total;
}

void Rig::Step(const std::function<void()>& meddle) {
  const Instant due = start_ + DurationOfFrames(frames_++);
  network_.AdvanceTo(due);
  if (!tick_stalled_) StepServer(due, meddle);
  network_.AdvanceTo(due + DurationOfFrames(1) / 2);
  for (Player& player : players_) {
    if (!player.frozen) player.host.Update(network_.Now() + player.clock_error);
  }
}

void Rig::StepServer(Instant due, const std::function<void()>& meddle) {
  const auto shards = std::span(server_.Shards()).first(shards_stalled_ ? 0 : server_.Shards().size());
  for (const auto& shard : shards) shard->Receive(due);
  server_.Simulate();
  meddle();

  const std::chrono::nanoseconds cpu_before = ThreadCpuTime();
  server_.Publish(due);
  for (const auto& shard : shards) shard->Replicate();
  replication_cpu_ += ThreadCpuTime() - cpu_before;
  for (const auto& shard : shards) shard->Flush();
}

}  // namespace throng
