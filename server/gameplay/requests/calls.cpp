#include "server/gameplay/requests/calls.h"

namespace throng {
namespace {

constexpr size_t kBytesAroundCall = 64;

size_t QueuedBytesOf(const RpcCall& call) { return kBytesAroundCall + call.arguments.size(); }

}  // namespace

void Calls::Receive(PlayerId from, RpcCall call) {
  // An honest call may cross the actor's destruction on the wire.
  if (!world_.Contains(call.actor)) return;
  if (const std::optional<RpcRefusal> reason = Judge(from, call)) return Refuse(from, call, *reason);
  if (!shares_.Add(from)) return Refuse(from, call, RpcRefusal::kBusy);
  waiting_.emplace_back(from, std::move(call));
}

void Calls::RunWaiting() {
  SendQueued();
  for (const ScriptBudget budget(hooks_.scheduler, Work::kCalls); !waiting_.empty() && budget.IsLeft();
       waiting_.pop_front()) {
    const auto& [from, call] = waiting_.front();
    shares_.Remove(from);
    if (!world_.Contains(call.actor) || !players_.MayCall(from)) continue;
    if (const auto arguments = UnpackArguments(world_.TypeOf(call.actor).Rpc(call.rpc), call.arguments)) {
      hooks_.call(call.actor, call.rpc, from, *arguments);
    } else {
      Refuse(from, call, RpcRefusal::kMalformed);
    }
  }
}

Result<> Calls::Send(ActorId actor, RpcId id, std::span<const Value> arguments) {
  const RpcDefinition& rpc = world_.TypeOf(actor).Rpc(id);
  if (rpc.kind == RpcKind::kServer) return Error{rpc.name + " is a Server RPC, which clients call"};
  Result<Packed> packed = PackArguments(rpc, arguments);
  if (!packed) return packed.GetError();
  if (rpc.kind == RpcKind::kClient && !world_.OwnerOf(actor)) return {};

  RpcCall call{actor, id, std::move(*packed)};
  if ((rpc.reliable && queues_.contains(actor)) || !IsWithinRate(call))
    return rpc.reliable ? Enqueue(std::move(call)) : rpc.TooOften();
  Transmit(std::move(call));
  return {};
}

void Calls::SendAllQueued(ActorId actor) {
  const auto queue = queues_.extract(actor);
  if (!queue) return;
  queued_bytes_ -= queue.mapped().bytes;
  if (!world_.Contains(actor)) return;
  for (RpcCall& call : queue.mapped().calls) Transmit(std::move(call));
}

bool Calls::IsWithinRate(const RpcCall& call) {
  return sent_.Admit({call.actor, call.rpc}, world_.TypeOf(call.actor).Rpc(call.rpc).Limit(), world_.Time());
}

Result<> Calls::Enqueue(RpcCall call) {
  const auto refuse = [&](const std::string& cause) {
    return Error{world_.TypeOf(call.actor).Rpc(call.rpc).TooOften().message + ", and " + cause};
  };
  const size_t bytes = QueuedBytesOf(call);
  if (queued_bytes_ + bytes > kMaxQueuedBytes)
    return refuse(std::to_string(kMaxQueuedBytes >> 20) + " MiB of calls are waiting already");
  Queue& queue = queues_[call.actor];
  if (queue.calls.size() == kMaxQueuedOfActor || queue.bytes + bytes > kMaxQueuedBytesOfActor)
    return refuse(std::to_string(queue.calls.size()) + " calls of this actor are waiting already");
  queue.calls.push_back(std::move(call));
  queue.bytes += bytes;
  queued_bytes_ += bytes;
  return {};
}

void Calls::SendQueued() {
  for (auto next = queues_.begin(); next != queues_.end();) {
    auto& [actor, queue] = *next++;
    const bool exists = world_.Contains(actor);
    for (; exists && !queue.calls.empty() && IsWithinRate(queue.calls.front()); queue.calls.pop_front()) {
      queue.bytes -= QueuedBytesOf(queue.calls.front());
      queued_bytes_ -= QueuedBytesOf(queue.calls.front());
      Transmit(std::move(queue.calls.front()));
    }
    if (!exists || queue.calls.empty()) SendAllQueued(actor);
  }
}

// Only the stream can hold a call from begin-play until its actor has arrived.
void Calls::Transmit(RpcCall call) {
  const ActorId actor = call.actor;
  const RpcDefinition& rpc = world_.TypeOf(actor).Rpc(call.rpc);
  Recipients recipients = RecipientsOf(actor, rpc);
  if (rpc.reach == Reach::kAudience && !recipients.members) return;
  world_.Notify({.recipients = std::move(recipients),
                 .body = std::move(call),
                 .reliable = rpc.reliable || world_.SpawnedOn(actor) == world_.Now()});
}

Recipients Calls::RecipientsOf(ActorId actor, const RpcDefinition& rpc) {
  if (rpc.kind == RpcKind::kClient) return Recipients::Only(world_.OwnerOf(actor));
  Recipients recipients{.range = rpc.range, .centre = world_.PoseOf(actor).position};
  if (rpc.reach == Reach::kAudience) {
    recipients.members = world_.GetAudiences().MembersOf(world_.AudienceOf(actor));
  } else {
    recipients.foreground_of = actor;
    recipients.reach = kLevels[IndexOf(rpc.reach)];
  }
  return recipients;
}

std::optional<RpcRefusal> Calls::Judge(PlayerId from, const RpcCall& call) {
  const ActorType& type = world_.TypeOf(call.actor);
  if (IndexOf(call.rpc) >= type.rpcs.size()) return RpcRefusal::kMalformed;
  const RpcDefinition& rpc = type.Rpc(call.rpc);
  if (rpc.kind != RpcKind::kServer || call.arguments.size() > rpc.max_bytes) return RpcRefusal::kMalformed;
  if (!rpc.open && world_.OwnerOf(call.actor) != from) return RpcRefusal::kNotOwner;
  if (!received_.Admit({from, world_.TypeIdOf(call.actor), call.rpc}, rpc.Limit(kBunching), world_.Time()))
    return RpcRefusal::kTooOften;
  return std::nullopt;
}

void Calls::Refuse(PlayerId from, const RpcCall& call, RpcRefusal reason) {
  ++refused_;
  world_.Notify({Recipients::Only(from), event::CallRefused{call.actor, call.rpc, reason}});
}

}  // namespace throng
