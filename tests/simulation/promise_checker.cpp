#include "tests/simulation/promise_checker.h"

#include <utility>

namespace throng {

void PromiseChecker::Observe(Caps caps) {
  if (!hero_) hero_ = pawn_ = client_.Pawn();
  Expect(!hero_ || !presumed_hero_ || hero_ == presumed_hero_, "a private value reaches only its owner");
  for (const ClientEvent& event : client_.Events()) {
    std::visit(
        [this](const auto& body) {
          if constexpr (requires { this->See(body); }) this->See(body);
        },
        event);
  }
  const auto [background, midground, foreground] = client_.ActorCounts();
  Expect(background + midground + foreground == known_.size(), "the events account for every actor");
  Expect(foreground <= caps.foreground + Uncapped(), "the foreground keeps to its cap");
  Expect(midground <= caps.foreground + caps.midground + Uncapped(), "the midground keeps to its cap");
  Expect(pawn_ == client_.Pawn(), "each change of pawn is reported");
  const Actor* pawn = client_.Find(pawn_);
  Expect(pawn == nullptr || pawn->owned, "a player possesses only its own actors");
}

size_t PromiseChecker::Uncapped() const {
  size_t count = 0;
  client_.ForEachActor([&](const Actor& actor) {
    count += actor.owned || client_.Game().Type(actor.type).group == kAlwaysForeground ? 1 : 0;
  });
  return count;
}

// A join that resumes may bring the hero's values before it names the hero. They are checked once it has.
bool PromiseChecker::IsHero(ActorId actor) {
  if (!hero_ && !presumed_hero_) presumed_hero_ = actor;
  return actor == (hero_ ? hero_ : presumed_hero_);
}

// A call may come before the client has been told its hero.
bool PromiseChecker::IsAddressed(const Value& text) const {
  return !hero_ ||
         std::get<std::string>(text).find("," + std::to_string(hero_.Packed()) + ",") != std::string::npos;
}

PromiseChecker::Known& PromiseChecker::Subject(ActorId actor) {
  const auto found = known_.find(actor);
  Expect(found != known_.end(), "an actor's events lie between its spawn and its destroy");
  return found->second;
}

void PromiseChecker::See(const on::Ready& /*ready*/) {
  Expect(!std::exchange(was_ready_, true), "a client is ready once");
}

void PromiseChecker::See(const on::Reconnecting& /*reconnecting*/) {
  Expect(!std::exchange(is_reconnecting_, true), "one outage is reported once");
}

void PromiseChecker::See(const on::Resumed& /*resumed*/) {
  Expect(std::exchange(is_reconnecting_, false), "only a reconnecting client resumes");
}

void PromiseChecker::See(const on::Possessed& possessed) {
  Expect(std::exchange(pawn_, possessed.pawn) != possessed.pawn, "a possession is reported once");
}

void PromiseChecker::See(const on::Spawned& spawned) {
  Expect(!destroyed_.contains(spawned.actor), "no actor is destroyed and spawned again");
  Expect(known_.emplace(spawned.actor, Known{spawned.type}).second, "an actor spawns once");
}

void PromiseChecker::See(const on::Destroyed& destroyed) {
  Subject(destroyed.actor);
  known_.erase(destroyed.actor);
  destroyed_.insert(destroyed.actor);
}

void PromiseChecker::See(const on::LevelChanged& change) {
  const std::optional<Level> was = std::exchange(Subject(change.actor).level, change.to);
  Expect(was.value_or(change.from) == change.from && change.from != change.to,
         "changes of level follow on from one another");
}

void PromiseChecker::See(const on::PropertyChanged& change) {
  const PropertyDefinition& property =
      client_.Game().Type(Subject(change.actor).type).Property(change.property);
  Expect(property.visible_to != VisibleTo::kOwner || IsHero(change.actor),
         "a private value reaches only its owner");
  Expect(property.visible_to != VisibleTo::kAudience || IsAddressed(change.to),
         "a property for an audience reaches only its members");
}

void PromiseChecker::See(const on::AttributeChanged& change) {
  Expect(client_.Game().Attribute(change.attribute).level || IsHero(change.actor),
         "a private attribute reaches only its owner");
}

void PromiseChecker::See(const on::Called& call) {
  Known& known = Subject(call.actor);
  const RpcDefinition& rpc = client_.Game().Type(call.type).Rpc(call.rpc);
  if (rpc.kind == RpcKind::kClient) return Expect(call.actor == hero_, "a Client RPC reaches only the owner");
  if (rpc.reach == Reach::kAudience) {
    ++rallies_;
    return Expect(IsAddressed(call.arguments.at(0)), "a call to an audience reaches only its members");
  }
  const auto number = std::get<int64_t>(call.arguments.at(0));
  const int64_t last = std::exchange(known.said, number);
  Expect(call.actor == hero_ ? number == last + 1 : number > last, "reliable RPCs come once and in order");
}

void PromiseChecker::See(const on::MontageStarted& started) {
  Expect(!std::exchange(Subject(started.actor).animates, true), "a montage ends before the next starts");
}

void PromiseChecker::See(const on::MontageEnded& ended) {
  Expect(std::exchange(Subject(ended.actor).animates, false), "only a montage that has started ends");
}

}  // namespace throng
