#include "server/gameplay/calls.h"

namespace throng {

void Calls::Receive(ConnectionId from, RpcCall call) {
  // An honest call may cross the actor's destruction on the wire.
  if (!world_.Contains(call.actor)) return;
  if (const std::optional<RpcRefusal> reason = Judge(from, call)) return Refuse(from, call, *reason);
  waiting_.emplace_back(from, std::move(call));
}

void Calls::RunWaiting() {
  for (const Allowance allowance(hooks_); !waiting_.empty() && allowance.IsLeft(); waiting_.pop_front()) {
    const auto& [from, call] = waiting_.front();
    if (!world_.Contains(call.actor) || !lifecycle_.IsConnected(from)) continue;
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
  if (!sent_.Admit({actor, id}, rpc.Limit(), world_.Time())) return rpc.TooOften();

  const ConnectionId owner = world_.OwnerOf(actor);
  if (rpc.kind == RpcKind::kClient && !owner) return {};
  // Only the stream can hold a call from begin-play until its actor has arrived.
  world_.Notify(
      {.audience = rpc.kind == RpcKind::kClient ? Audience::Only(owner) : Audience::ForegroundOf(actor),
       .body = RpcCall{actor, id, std::move(*packed)},
       .reliable = rpc.reliable || world_.SpawnedOn(actor) == world_.Now()});
  return {};
}

std::optional<RpcRefusal> Calls::Judge(ConnectionId from, const RpcCall& call) {
  const ActorType& type = world_.TypeOf(call.actor);
  if (IndexOf(call.rpc) >= type.rpcs.size()) return RpcRefusal::kMalformed;
  const RpcDefinition& rpc = type.Rpc(call.rpc);
  if (rpc.kind != RpcKind::kServer || call.arguments.size() > rpc.max_bytes) return RpcRefusal::kMalformed;
  if (!rpc.open && world_.OwnerOf(call.actor) != from) return RpcRefusal::kNotOwner;
  if (!received_.Admit({from, world_.TypeIdOf(call.actor), call.rpc}, rpc.Limit(kBunching), world_.Time()))
    return RpcRefusal::kTooOften;
  if (waiting_.size() == kMaxWaiting) return RpcRefusal::kBusy;
  return std::nullopt;
}

void Calls::Refuse(ConnectionId from, const RpcCall& call, RpcRefusal reason) {
  ++refused_;
  world_.Notify({Audience::Only(from), event::CallRefused{call.actor, call.rpc, reason}});
}

}  // namespace throng
