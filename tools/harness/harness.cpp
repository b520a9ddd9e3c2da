#include "tools/harness/harness.h"

#include <algorithm>
#include <stdexcept>

#include "server/base/clock.h"

namespace throng {
namespace {

std::chrono::nanoseconds CpuOf(const auto& work) {
  const std::chrono::nanoseconds before = ThreadCpuTime();
  work();
  return ThreadCpuTime() - before;
}

}  // namespace

Harness::Harness(GameContent game, const HarnessOptions& options)
    : threads_(options.is_threaded ? options.shards : 1), start_(options.start) {
  for (size_t shard = 0; shard < options.shards; ++shard) {
    if (shard == 0 || options.is_threaded)
      lanes_.push_back({options.make_network(options.seed + shard, options.start)});
    listeners_.push_back(&lanes_.back().network->Listen(kAddress.port));
  }
  server_ = std::make_unique<Server>(std::move(game), options.server, listeners_);
  for (size_t shard = 0; shard < options.shards; ++shard)
    lanes_[shard % lanes_.size()].shards.push_back(server_->Shards()[shard].get());
  if (const Result<> started = server_->Start(); !started)
    throw std::runtime_error(started.GetError().message);
}

// Decoders are much more work than the others, so each kind is dealt out by itself. A player is made by its
// lane's thread, which keeps its memory apart from the other lanes'.
Harness::Player& Harness::Join(Link link, const ClientOptions& options) {
  const size_t chosen = (options.decode ? decoders_++ : players_.size() - decoders_) % lanes_.size();
  threads_.Run([&](size_t index) {
    if (index != chosen) return;
    Lane& lane = lanes_[index];
    lane.players.push_back(&players_.emplace_back(*lane.network, std::move(link), options));
  });
  return players_.back();
}

Traffic Harness::ServerTraffic() const {
  Traffic total;
  for (const Transport* listener : listeners_) {
    total.received += listener->TotalTraffic().received;
    total.sent += listener->TotalTraffic().sent;
  }
  return total;
}

void Harness::Step(const std::function<void()>& meddle) {
  const Instant due = start_ + DurationOfFrames(frames_++);
  for (Lane& lane : lanes_) lane.network->AdvanceTo(due);
  const bool shards_run = !shards_stalled_ && !tick_stalled_;
  if (shards_run) {
    threads_.Run([&](size_t index) {
      for (Shard* shard : lanes_[index].shards) shard->Receive(due);
    });
  }
  if (!tick_stalled_) Tick(due, meddle);
  threads_.Run([&](size_t index) {
    Lane& lane = lanes_[index];
    if (shards_run) Send(lane);
    lane.network->AdvanceTo(due + DurationOfFrames(1) / 2);
    UpdatePlayers(lane);
  });

  cost_.replicate = cost_.replicate_elapsed = {};
  for (const Lane& lane : lanes_) {
    cost_.replicate += lane.replicate;
    cost_.replicate_elapsed = std::max(cost_.replicate_elapsed, lane.replicate_elapsed);
  }
}

void Harness::Tick(Instant due, const std::function<void()>& meddle) {
  cost_.simulate = CpuOf([&] { server_->Simulate(server_->Gather()); });
  meddle();
  cost_.publish = CpuOf([&] { server_->Publish(due); });
}

void Harness::Send(Lane& lane) {
  const Instant start = ReadClock();
  lane.replicate = CpuOf([&] {
    for (Shard* shard : lane.shards) shard->Replicate();
  });
  lane.replicate_elapsed = ReadClock() - start;
  for (Shard* shard : lane.shards) shard->Flush();
}

void Harness::UpdatePlayers(Lane& lane) {
  for (Player* player : lane.players) {
    if (player->frozen) continue;
    const auto update = [&] { player->host.Update(lane.network->Now() + player->clock_error); };
    if (player->cpu) {
      *player->cpu += CpuOf(update);
    } else {
      update();
    }
  }
}

}  // namespace throng
