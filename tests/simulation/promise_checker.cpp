#include "tests/simulation/promise_checker.h"

#include <utility>

namespace throng {

void PromiseChecker::Observe(Caps caps) {
  for (const ClientEvent& event : client_.Events()) {
    std::visit(
        [this](const auto& body) {
          if constexpr (requires { this->See(body); }) this->See(body);
        },
        event);
  }
  const auto [background, midground, foreground] = client_.ActorCounts();
  Expect(background + midground + foreground == known_.size(), "the events account for every actor");
  Expect(foreground <= caps.foreground + 1U, "the foreground keeps to its cap");
  Expect(midground <= caps.foreground + caps.midground + 1U, "the midground keeps to its cap");
}

PromiseChecker::Known& PromiseChecker::Subject(ActorId actor) {
  const auto found = known_.find(actor);
  Expect(found != known_.end(), "an actor's events lie between its spawn and its destroy");
  return found->second;
}

void PromiseChecker::See(const on::Ready& /*ready*/) {
  Expect(!std::exchange(was_ready_, true), "a client is ready once");
}

void PromiseChecker::See(const on::Spawned& spawned) {
  Expect(known_.emplace(spawned.actor, Known{spawned.type}).second, "an actor spawns once");
}

void PromiseChecker::See(const on::Destroyed& destroyed) {
  Subject(destroyed.actor);
  known_.erase(destroyed.actor);
}

void PromiseChecker::See(const on::LevelChanged& change) {
  const std::optional<Level> was = std::exchange(Subject(change.actor).level, change.to);
  Expect(was.value_or(change.from) == change.from && change.from != change.to,
         "changes of level follow on from one another");
}

void PromiseChecker::See(const on::PropertyChanged& change) {
  const PropertyDefinition& property =
      client_.Game().Type(Subject(change.actor).type).Property(change.property);
  Expect(property.visible_to != VisibleTo::kOwner || change.actor == client_.Pawn(),
         "a private value reaches only its owner");
}

void PromiseChecker::See(const on::AttributeChanged& change) {
  Expect(client_.Game().Attribute(change.attribute).level || change.actor == client_.Pawn(),
         "a private attribute reaches only its owner");
}

void PromiseChecker::See(const on::Called& call) {
  Known& known = Subject(call.actor);
  if (client_.Game().Type(call.type).Rpc(call.rpc).kind == RpcKind::kClient)
    return Expect(call.actor == client_.Pawn(), "a Client RPC reaches only the owner");
  const auto number = std::get<int64_t>(call.arguments.at(0));
  const int64_t last = std::exchange(known.said, number);
  Expect(call.actor == client_.Pawn() ? number == last + 1 : number > last,
         "reliable RPCs come once and in order");
}

void PromiseChecker::See(const on::MontageStarted& started) {
  Expect(!std::exchange(Subject(started.actor).animates, true), "a montage ends before the next starts");
}

void PromiseChecker::See(const on::MontageEnded& ended) {
  Expect(std::exchange(Subject(ended.actor).animates, false), "only a montage that has started ends");
}

}  // namespace throng
