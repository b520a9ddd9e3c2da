#include "tools/rig.h"

#include <numeric>
#include <stdexcept>

#include "server/clock.h"

namespace throng {

Rig::Rig(GameContent game, const RigOptions& options)
    : lanes_(options.is_threaded ? options.shards : 1), start_(options.start) {
  for (size_t shard = 0; shard < options.shards; ++shard) {
    if (shard == 0 || options.is_threaded) networks_.emplace_back(options.seed + shard, options.start);
    listeners_.push_back(&networks_.back().Listen(kAddress.port));
  }
  server_ = std::make_unique<Server>(std::move(game), options.server, listeners_);
  if (const Result<> started = server_->Start(); !started)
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
  for (SimulatedNetwork& network : networks_) network.AdvanceTo(due);
  if (!tick_stalled_) StepServer(due, meddle);
  lanes_.Run(networks_.size(), [&](size_t lane) {
    networks_[lane].AdvanceTo(due + DurationOfFrames(1) / 2);
    for (size_t i = lane; i < players_.size(); i += networks_.size()) {
      Player& player = players_[i];
      if (player.cpu) *player.cpu -= ThreadCpuTime();
      if (!player.frozen) player.host.Update(networks_[lane].Now() + player.clock_error);
      if (player.cpu) *player.cpu += ThreadCpuTime();
    }
  });
}

void Rig::StepServer(Instant due, const std::function<void()>& meddle) {
  const auto cpu_of = [](const auto& work) {
    const std::chrono::nanoseconds before = ThreadCpuTime();
    work();
    return ThreadCpuTime() - before;
  };
  const auto shards = std::span(server_->Shards()).first(shards_stalled_ ? 0 : server_->Shards().size());
  lanes_.Run(shards.size(), [&](size_t i) { shards[i]->Receive(due); });
  cost_.simulate = cpu_of([&] { server_->Simulate(server_->Gather()); });
  meddle();
  cost_.publish = cpu_of([&] { server_->Publish(due); });

  std::vector<std::chrono::nanoseconds> cpus(shards.size());
  const Instant start = ReadClock();
  lanes_.Run(shards.size(), [&](size_t i) { cpus[i] = cpu_of([&] { shards[i]->Replicate(); }); });
  cost_.replicate_elapsed = ReadClock() - start;
  cost_.replicate = std::accumulate(cpus.begin(), cpus.end(), std::chrono::nanoseconds{});
  lanes_.Run(shards.size(), [&](size_t i) { shards[i]->Flush(); });
}

}  // namespace throng
