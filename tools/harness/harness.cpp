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
    : options_(options.server),
      before_start_(options.before_start),
      threads_(options.is_threaded ? options.shards : 1),
      start_(options.start) {
  for (size_t shard = 0; shard < options.shards; ++shard) {
    if (shard == 0 || options.is_threaded)
      lanes_.push_back({options.make_network(options.seed + shard, options.start)});
    if (options.edges == 0) listeners_.push_back(&lanes_.back().network->Listen(kAddress.port));
  }
  if (options.edges > 0) {
    options_.auth.server_key = options_.auth.server_key.value_or(RandomKey());
    cluster_ = std::make_unique<SimulatedCluster>(Network(), kAddress, options.shards, options.seed);
    while (cluster_->Edges().size() < options.edges)
      cluster_->AddEdge({.auth = {.server_key = options_.auth.server_key}});
  }
  StartServer(std::move(game));
  for (size_t shard = 0; shard < listeners_.size(); ++shard)
    lanes_[shard % lanes_.size()].shards.push_back(server_->Shards()[shard].get());
  // The world's first word, the Hellos, and the keyframes.
  for (int trip = 0; cluster_ && trip < 3; ++trip) {
    cluster_->CarryCommands();
    cluster_->CarryFrames();
  }
}

void Harness::StartServer(GameContent game) {
  server_ = std::make_unique<Server>(std::move(game), options_, listeners_);
  if (before_start_) before_start_(*server_);
  if (const Result<> started = server_->Start(); !started)
    throw std::runtime_error(started.GetError().message);
  if (cluster_) cluster_->StartWorld(*server_, options_.auth);
}

void Harness::RestartServer(GameContent game) {
  cluster_->KillWorld();
  StartServer(std::move(game));
}

std::vector<Shard*> Harness::Shards() const {
  std::vector<Shard*> shards = cluster_ ? cluster_->Shards() : std::vector<Shard*>();
  for (const auto& shard : server_->Shards()) shards.push_back(shard.get());
  return shards;
}

Address Harness::NextAddress() {
  std::vector<Address> running;
  for (size_t i = 0; cluster_ && i < cluster_->Edges().size(); ++i) {
    if (cluster_->Edges()[i].link) running.push_back(cluster_->Edges()[i].address);
  }
  return running.empty() ? kAddress : running[players_.size() % running.size()];
}

// Decoders are much more work than the others, so each kind is dealt out by itself. A player is made by its
// lane's thread, which keeps its memory apart from the other lanes'.
Harness::Player& Harness::Join(Link link, const ClientOptions& options) {
  const size_t chosen = (options.decode ? decoders_++ : players_.size() - decoders_) % lanes_.size();
  threads_.Run([&](size_t index) {
    if (index != chosen) return;
    Lane& lane = lanes_[index];
    lane.players.push_back(&players_.emplace_back(*lane.network, NextAddress(), std::move(link), options));
  });
  return players_.back();
}

Traffic Harness::ServerTraffic() const {
  Traffic total;
  std::vector<Transport*> listeners = listeners_;
  for (size_t i = 0; cluster_ && i < cluster_->Edges().size(); ++i)
    std::ranges::copy(cluster_->Edges()[i].transports, std::back_inserter(listeners));
  for (const Transport* listener : listeners) {
    total.received += listener->TotalTraffic().received;
    total.sent += listener->TotalTraffic().sent;
  }
  return total;
}

void Harness::Step(const std::function<void()>& meddle) {
  const Instant due = start_ + DurationOfFrames(frames_++);
  for (Lane& lane : lanes_) lane.network->AdvanceTo(due);
  const bool shards_run = !shards_stalled_ && !tick_stalled_;
  if (cluster_) lanes_.front().shards = cluster_->Shards();
  if (shards_run) {
    threads_.Run([&](size_t index) {
      for (Shard* shard : lanes_[index].shards) shard->Receive(due);
    });
  }
  if (cluster_) cluster_->CarryCommands();
  if (!tick_stalled_) Tick(due, meddle);
  if (cluster_) {
    cluster_->CarryFrames();
    lanes_.front().shards = cluster_->Shards();
  }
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
  EndedFrame frame;
  cost_.end_frame = CpuOf([&] { frame = server_->EndFrame(due); });
  const auto publish = [&] { cost_.encode = CpuOf([&] { server_->Publish(frame); }); };
  cost_.wake = cost_.simulate + cost_.end_frame + CpuOf([&] { server_->Workers().Start(publish); });
  server_->Workers().AwaitJob();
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
