// A real server and real clients in one process, on virtual time, over a virtual network.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "client/client_host.h"
#include "protocol/transport/simulated/simulated_network.h"
#include "server/server.h"
#include "tools/harness/lane_threads.h"
#include "tools/harness/simulated_cluster.h"

namespace throng {

struct HarnessOptions {
  ServerOptions server{.max_clients = 10'000, .views = {50, 500, 2000, 200, 2000, 256, 16}};
  size_t shards = 1;
  uint64_t seed = 1;
  Instant start;
  bool is_threaded = false;  // each shard has a thread, with its clients on a network of their own
  std::unique_ptr<VirtualNetwork> (*make_network)(uint64_t seed, Instant start) = SimulatedNetwork::Make;
  // With any, the server is a world, each edge has that many shards, and clients join them in turn. It cannot
  // be threaded.
  size_t edges = 0;
  std::function<void(Server&)> before_start;
};

class Harness {
 public:
  static constexpr Address kAddress{std::bit_cast<uint32_t>(std::array<uint8_t, 4>{127, 0, 0, 1}), 7777};

  // A client on a machine of its own.
  struct Player {
    Player(VirtualNetwork& network, Address server, Link initial_link, const ClientOptions& options)
        : link(std::move(initial_link)), host(network.Open(link)), client(**host.Connect(server, options)) {}

    Link link;
    ClientHost host;
    Client& client;
    bool frozen = false;
    Duration clock_error{};
    std::optional<std::chrono::nanoseconds> cpu;  // once this is set, its Updates add to it
  };

  // What the last frame took.
  struct Cost {
    std::chrono::nanoseconds simulate{};
    std::chrono::nanoseconds end_frame{};
    std::chrono::nanoseconds encode{};
    // The tick thread's own: those three, or without the last if it has a worker.
    std::chrono::nanoseconds wake{};
    // Of all shards, up to handing messages to the transport; and how long they took side by side.
    std::chrono::nanoseconds replicate{};
    Duration replicate_elapsed{};
  };

  // Throws if the game does not start.
  Harness(GameContent game, const HarnessOptions& options);

  Player& Join(Link link, const ClientOptions& options = {});

  // One frame. `meddle` runs on the world just before it is published. Clients run half a frame later.
  void Step(const std::function<void()>& meddle);

  // While this is set the shards do not run, as if their threads were starved.
  void StallShards(bool stalled) { shards_stalled_ = stalled; }

  // And while this is set the tick thread does not run either, so the server clock slips.
  void StallServer(bool stalled) { shards_stalled_ = tick_stalled_ = stalled; }

  Server& GetServer() { return *server_; }
  World& GetWorld() { return server_->GetWorld(); }
  // Null without edges.
  SimulatedCluster* Cluster() { return cluster_.get(); }
  // The secret one, which its edges have.
  Key ServerKey() const { return options_.auth.server_key.value_or(Key{}); }
  // The server's, or those of its edges.
  std::vector<Shard*> Shards() const;
  VirtualNetwork& Network() { return *lanes_.front().network; }
  std::deque<Player>& Players() { return players_; }
  Instant Now() const { return lanes_.front().network->Now(); }
  Traffic ServerTraffic() const;

  const Cost& LastCost() const { return cost_; }

  // A new world, for the same edges.
  void RestartServer(GameContent game);

  // After this the harness can only be destroyed.
  void StopServer() {
    cluster_.reset();
    server_.reset();
  }

 private:
  // What one thread runs, on cache lines of its own.
  struct alignas(128) Lane {
    std::unique_ptr<VirtualNetwork> network;
    std::vector<Shard*> shards;
    std::vector<Player*> players;
    std::chrono::nanoseconds replicate{};
    Duration replicate_elapsed{};
  };

  void StartServer(GameContent game);
  Address NextAddress();
  void Tick(Instant due, const std::function<void()>& meddle);
  static void Send(Lane& lane);
  static void UpdatePlayers(Lane& lane);

  ServerOptions options_;
  std::function<void(Server&)> before_start_;
  LaneThreads threads_;
  std::deque<Lane> lanes_;
  std::vector<Transport*> listeners_;
  std::unique_ptr<Server> server_;
  std::unique_ptr<SimulatedCluster> cluster_;
  std::deque<Player> players_;
  size_t decoders_ = 0;
  Instant start_;
  int64_t frames_ = 0;
  bool shards_stalled_ = false;
  bool tick_stalled_ = false;
  Cost cost_;
};

}  // namespace throng
