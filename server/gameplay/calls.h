// The server's side of RPCs: it checks and runs the clients' calls, and sends its own.
#pragma once

#include <deque>
#include <span>
#include <tuple>

#include "common/rate_limits.h"
#include "server/gameplay/lifecycle.h"

namespace throng {

class Calls {
 public:
  // A client keeps to the declared rate by itself, but a loss may bunch this much of its calls together.
  static constexpr Duration kBunching = std::chrono::seconds(2);
  static constexpr size_t kMaxWaiting = size_t{1} << 16;

  Calls(World& world, const Lifecycle& lifecycle, const Hooks& hooks)
      : world_(world), lifecycle_(lifecycle), hooks_(hooks) {}

  // Keeps the call for the next tick, or tells the caller why not.
  void Receive(ConnectionId from, RpcCall call);
  void RunWaiting();

  // A Client or a Multicast RPC.
  Result<> Send(ActorId actor, RpcId id, std::span<const Value> arguments);

  uint64_t Refused() const { return refused_; }

 private:
  std::optional<RpcRefusal> Judge(ConnectionId from, const RpcCall& call);
  void Refuse(ConnectionId from, const RpcCall& call, RpcRefusal reason);

  World& world_;
  const Lifecycle& lifecycle_;
  const Hooks& hooks_;
  RateLimits<std::tuple<ConnectionId, TypeId, RpcId>> received_;
  RateLimits<std::pair<ActorId, RpcId>> sent_;
  std::deque<std::pair<ConnectionId, RpcCall>> waiting_;
  uint64_t refused_ = 0;
};

}  // namespace throng
