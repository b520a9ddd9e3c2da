#include "client/client.h"

#include "client/session.h"

namespace throng {
namespace {

Result<> CheckReady(const Session& session) {
  if (session.State() != ClientState::kReady) return Error{"the client is not in the world"};
  return {};
}

Result<> CheckRequest(const Session& session, AbilityId ability) {
  if (Result<> ready = CheckReady(session); !ready) return ready;
  if (IndexOf(ability) >= session.Game().abilities.size()) return Error{"there is no such ability"};
  if (session.Abilities().Unanswered() >= PredictedAbilities::kMaxUnanswered) {
    return Error{"too many ability requests are waiting for an answer"};
  }
  return {};
}

Result<> CheckChange(const GameDefinition& game, const relevancy::SetCaps& change) {
  if (IndexOf(change.group) >= game.groups.size()) return Error{"there is no such group"};
  if (change.group == kAlwaysForeground) return Error{"AlwaysForeground has no caps"};
  return {};
}

Result<> CheckChange(const GameDefinition& /*game*/, const relevancy::SetPriority& /*change*/) { return {}; }

Result<> CheckChange(const GameDefinition& /*game*/, const auto& origin_change) {
  const auto* point = std::get_if<Vec3>(&origin_change.origin);
  if (point != nullptr && !IsInWorld(*point)) return Error{"the origin is outside the world"};
  return {};
}

}  // namespace

ClientState Client::State() const { return session_->State(); }
std::span<const ClientEvent> Client::Events() const { return session_->Events(); }
const GameDefinition& Client::Game() const { return session_->Game(); }
ActorId Client::Pawn() const { return session_->Pawn(); }
const Actor* Client::Find(ActorId actor) const { return session_->GetReplica().Find(actor); }
void Client::ForEachActor(const std::function<void(const Actor&)>& visit) const {
  session_->GetReplica().ForEach(visit);
}
PerLevel<size_t> Client::ActorCounts() const { return session_->GetReplica().Counts(); }
std::optional<Value> Client::Read(ActorId actor, PropertyId property) const {
  return session_->GetReplica().Read(actor, property);
}
Duration Client::ServerTime() const { return session_->ServerTime(); }
Duration Client::RoundTrip() const { return session_->RoundTrip(); }
PerLevel<double> Client::UpdatesReceived() const { return session_->UpdatesReceived(); }
size_t Client::WorldSize() const { return session_->WorldSize(); }
void Client::SetInput(const MoveInput& input) { session_->SetInput(input); }
size_t Client::UnansweredRequests() const { return session_->Abilities().Unanswered(); }
void Client::Leave() { session_->Disconnect(DisconnectReason::kLeft); }

Result<> Client::Write(ActorId actor, PropertyId property, const Value& value) {
  if (Result<> ready = CheckReady(*session_); !ready) return ready;
  const Actor* target = Find(actor);
  if (actor != Pawn() && (target == nullptr || !target->owned))
    return Error{"this client does not own the actor"};
  const ActorType& type = Game().Type(target != nullptr ? target->type : Game().pawn_type);
  if (IndexOf(property) >= type.properties.size()) return Error{"there is no such property"};

  const PropertyDefinition& definition = type.Property(property);
  if (definition.writer != Writer::kOwner) return Error{definition.name + " is written by the server"};
  Result<StoredValue> stored = Store(definition, value);
  if (!stored) return Error{definition.name + " " + stored.GetError().message};
  session_->Send(message::PropertyValue{actor, property, std::move(*stored)});
  return {};
}

Result<> Client::ChangeRelevancy(const RelevancyChange& change) {
  if (Result<> ready = CheckReady(*session_); !ready) return ready;
  if (Result<> sound = std::visit([this](const auto& body) { return CheckChange(Game(), body); }, change);
      !sound)
    return sound;
  session_->Send(change);
  return {};
}

Result<Verdict> Client::ExecuteAbility(AbilityId ability) {
  if (const Result<> possible = CheckRequest(*session_, ability); !possible) return possible.GetError();
  const Verdict verdict = session_->CheckAbility(ability);
  if (verdict == Verdict::kAccepted) session_->RequestAbility(ability);
  return verdict;
}

Result<> Client::RequestAbility(AbilityId ability) {
  Result<> possible = CheckRequest(*session_, ability);
  if (possible) session_->RequestAbility(ability);
  return possible;
}

}  // namespace throng
