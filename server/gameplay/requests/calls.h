// The server's side of RPCs: it checks and runs the clients' calls, and sends its own.
#pragma once

#include <deque>
#include <list>
#include <map>
#include <span>
#include <tuple>

#include "common/base/keyed_rate_limits.h"
#include "server/gameplay/players.h"
#include "server/gameplay/requests/queue_shares.h"

namespace throng {

class Calls {
 public:
  // A client keeps to the declared rate by itself, but a loss may bunch this much of its calls together.
  static constexpr Duration kBunching = std::chrono::seconds(2);
  static constexpr size_t kMaxWaiting = size_t{1} << 16;

  // Of the server's own calls that wait for their rate. An actor's last ones go out all at once, so they are
  // well within what a client's stream holds.
  static constexpr size_t kMaxQueuedOfActor = 4096;
  static constexpr size_t kMaxQueuedBytesOfActor = size_t{1} << 20;
  static constexpr size_t kMaxQueuedBytes = size_t{64} << 20;

  Calls(World& world, const Players& players, const Hooks& hooks)
      : world_(world), players_(players), hooks_(hooks) {}

  // Keeps the call for the next tick, or tells the caller why not.
  void Receive(PlayerId from, RpcCall call);
  bool HasWaiting(PlayerId from) const { return shares_.Has(from); }

  // On each tick: sends the queued calls whose time has come, and runs the clients'.
  void RunWaiting();

  // A Client or a Multicast RPC. A reliable one that is over its rate is queued, and so are the actor's later
  // reliable ones, which keeps them in order.
  Result<> Send(ActorId actor, RpcId id, std::span<const Value> arguments);

  // For an actor that is about to be destroyed, whatever the rates.
  void SendAllQueued(ActorId actor);

  uint64_t Refused() const { return refused_; }

 private:
  struct Queue {
    std::list<RpcCall> calls;
    size_t bytes = 0;
  };

  bool IsWithinRate(const RpcCall& call);
  Result<> Enqueue(RpcCall call);
  void SendQueued();
  void Transmit(RpcCall call);
  Recipients RecipientsOf(ActorId actor, const RpcDefinition& rpc);
  std::optional<RpcRefusal> Judge(PlayerId from, const RpcCall& call);
  void Refuse(PlayerId from, const RpcCall& call, RpcRefusal reason);

  World& world_;
  const Players& players_;
  const Hooks& hooks_;
  KeyedRateLimits<std::tuple<PlayerId, TypeId, RpcId>> received_;
  KeyedRateLimits<std::pair<ActorId, RpcId>> sent_;
  std::deque<std::pair<PlayerId, RpcCall>> waiting_;
  QueueShares shares_{kMaxWaiting};
  std::map<ActorId, Queue> queues_;
  size_t queued_bytes_ = 0;
  uint64_t refused_ = 0;
};

}  // namespace throng
