#include "client/client.h"

#include "client/connection/session.h"
#include "common/base/text.h"

namespace throng {
namespace {

Result<> CheckCanSend(Session& session) {
  if (!session.IsInWorld()) return Error{"the client is not in the world"};
  return session.Requests().CheckRoom();
}

Result<> WriteWith(Session& session, ActorId actor, PropertyId property, const auto& make_edit) {
  if (Result<> possible = CheckCanSend(session); !possible) return possible;
  const Actor* target = session.GetReplica().FindEvenHidden(actor);
  if (target != nullptr ? !target->owned : !actor || actor != session.Pawn())
    return Error{"this client does not own the actor"};
  const ActorType& type =
      session.Game().Type(target != nullptr ? target->type : session.GetPawn().GetPossession().type);
  if (IndexOf(property) >= type.properties.size()) return Error{"there is no such property"};

  const PropertyDefinition& definition = type.Property(property);
  if (definition.writer != Writer::kOwner) return Error{definition.name + " is written by the server"};
  const Result<Edit> edit = make_edit(definition);
  return edit ? session.Requests().Write(actor, property, definition, *edit) : edit.GetError();
}

Result<> CheckAbility(Session& session, AbilityId ability) {
  if (Result<> ready = session.Abilities().CheckReady(); !ready) return ready;
  if (IndexOf(ability) >= session.Game().abilities.size()) return Error{"there is no such ability"};
  return {};
}

Result<Verdict> Confirm(Session& session, AbilityId ability, const TargetHandle& target,
                        const Record& parameters, bool unchecked) {
  if (const Result<> known = CheckAbility(session, ability); !known) return known.GetError();
  return session.Abilities().Confirm(ability, target, parameters, unchecked);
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
bool Client::IsReconnecting() const { return session_->IsReconnecting(); }
bool Client::IsInWorld() const { return session_->IsInWorld(); }
JoinProgress Client::GetJoinProgress() const { return session_->GetJoinProgress(); }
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
BitCounts Client::BitsReceived() const { return session_->BitsReceived(); }
size_t Client::WorldSize() const { return session_->WorldSize(); }
void Client::SetInput(const MoveInput& input) { session_->GetPawn().SetInput(input); }
MoveInput Client::GetInput() const { return session_->GetPawn().Input(); }
void Client::EnterWorld() { session_->EnterWorld(); }
size_t Client::UnansweredRequests() const { return session_->Abilities().Unanswered(); }
void Client::Leave() { session_->Disconnect(DisconnectReason::kLeft); }

std::optional<Pose> Client::GetPose(ActorId actor) const { return session_->DrawnPose(actor); }
MapMask Client::LoadedMaps() const { return session_->GetLoadedMaps(); }
uint64_t Client::Corrections() const { return session_->GetPawn().Corrections(); }

Result<> Client::OfferGeometry(std::string bytes) { return session_->GetGeometry().Offer(std::move(bytes)); }
PackedGeometry Client::GetGeometry() const {
  return {session_->GetGeometry().Hash(), session_->GetGeometry().Packed()};
}
std::vector<PredictedProjectile> Client::GetProjectiles() const { return session_->DrawnProjectiles(); }

std::optional<RayHit> Client::Raycast(Vec3 from, Vec3 to, int32_t radius) const {
  const Sweep sweep = SweepBetween(from, to, radius);
  const std::optional<CastHit> hit = CastThrough(session_->DrawnTerrain(), sweep);
  return hit ? std::optional(RayHit(sweep, *hit)) : std::nullopt;
}

ActorId Client::ParentOf(ActorId actor) const {
  const std::map<ActorId, Attachment>& attachments = session_->GetReplica().Attachments();
  const auto attached = attachments.find(actor);
  return attached != attachments.end() ? attached->second.parent : ActorId{};
}

const ActorType* Client::TypeOf(ActorId actor) const {
  if (const Actor* found = Find(actor)) return &Game().Type(found->type);
  return actor && actor == Pawn() ? &Game().Type(session_->GetPawn().GetPossession().type) : nullptr;
}

std::optional<MontageState> Client::GetMontage(ActorId actor) const {
  return session_->GetAnimator().StateOf(actor);
}

Result<> Client::SetReadyToAnimate(ActorId actor, bool ready) {
  if (Find(actor) == nullptr && (!actor || actor != Pawn())) return Error{"there is no such actor"};
  session_->GetAnimator().SetReady(actor, ready);
  return {};
}

Result<> Client::JumpToSection(std::string_view section) {
  const Result<> ready = session_->Abilities().CheckReady();
  return ready ? session_->Abilities().Branch(section, true) : ready;
}

Result<> Client::SetNextSection(std::string_view section) {
  const Result<> ready = session_->Abilities().CheckReady();
  return ready ? session_->Abilities().Branch(section, false) : ready;
}

Result<> Client::SetPose(const Pose& pose) {
  if (!throng::IsInWorld(pose.position)) return Error{"the position is outside the world"};
  if (!session_->GetPawn().SetPose(pose))
    return Error{"the server has placed no owner-moved pawn for this client"};
  return {};
}

Result<> Client::Write(ActorId actor, PropertyId property, const Value& value) {
  return WriteWith(*session_, actor, property, [&](const ValueType& type) { return MakeEdit(type, value); });
}

Result<> Client::WriteElement(ActorId actor, PropertyId property, size_t index, const Value& element) {
  return WriteWith(*session_, actor, property,
                   [&](const ValueType& type) { return MakeEdit(type, index, element); });
}

Result<> Client::Call(ActorId actor, RpcId rpc, std::span<const Value> arguments) {
  if (Result<> possible = CheckCanSend(*session_); !possible) return possible;
  const Actor* target = Find(actor);
  if (target == nullptr) return Error{"there is no such actor"};
  const ActorType& type = Game().Type(target->type);
  if (IndexOf(rpc) >= type.rpcs.size()) return Error{"there is no such RPC"};
  const RpcDefinition& definition = type.Rpc(rpc);
  if (definition.kind != RpcKind::kServer) return Error{definition.name + " is called by the server"};
  if (!definition.open && !target->owned) return Error{"only the actor's owner may call " + definition.name};
  return session_->Requests().Call(actor, target->type, rpc, definition, arguments);
}

Result<> Client::ChangeRelevancy(const RelevancyChange& change) {
  if (Result<> possible = CheckCanSend(*session_); !possible) return possible;
  if (Result<> valid = std::visit([this](const auto& body) { return CheckChange(Game(), body); }, change);
      !valid)
    return valid;
  return session_->Requests().ChangeView(change, Game(), [this](ActorId actor) {
    const Actor* known = session_->GetReplica().FindEvenHidden(actor);
    return (actor && actor == Pawn()) || (known != nullptr && known->owned);
  });
}

std::optional<double> Client::GetAttribute(ActorId actor, AttributeId attribute) const {
  const AbilityComponent* component = GetAbilityComponent(actor);
  const std::optional<Amount> amount = component != nullptr
                                           ? component->Current(attribute)
                                           : session_->GetReplica().ReadAttribute(actor, attribute);
  return amount ? std::optional(FromAmount(*amount)) : std::nullopt;
}

std::optional<TagSet> Client::GetTags(ActorId actor) const { return session_->Abilities().TagsOf(actor); }

const AbilityComponent* Client::GetAbilityComponent(ActorId actor) const {
  return session_->Abilities().ComponentOf(actor);
}

void Client::SetAbilityFactory(AbilityFactory factory) {
  session_->Abilities().SetFactory(std::move(factory));
}

Result<Ability*> Client::GetOrCreateAbility(AbilityId ability, ActorId actor) {
  if (IndexOf(ability) >= Game().abilities.size()) return Error{"there is no such ability"};
  if (actor ? Find(actor) == nullptr : !Pawn()) return Error{"there is no such actor"};
  return &session_->Abilities().GetOrCreate(actor ? actor : Pawn(), ability);
}

Result<> Client::ActivateAbility(AbilityId ability) {
  const Result<> known = CheckAbility(*session_, ability);
  return known ? session_->Abilities().Activate(ability) : known;
}

void Client::DeactivateAbility(AbilityId ability) {
  if (session_->Abilities().Active() == ability) session_->Abilities().Deactivate();
}

Result<Verdict> Client::ExecuteAbility(std::string_view name, const TargetHandle& override_target) {
  const std::optional<AbilityId> ability = Game().FindAbility(name);
  if (!ability) return Error{"the game has no ability " + Quote(name)};
  return ExecuteAbilityById(*ability, override_target);
}

Result<Verdict> Client::ExecuteAbilityById(AbilityId ability, const TargetHandle& override_target) {
  if (const Result<> known = CheckAbility(*session_, ability); !known) return known.GetError();
  return session_->Abilities().Execute(ability, override_target);
}

Result<Verdict> Client::ConfirmExecute(AbilityId ability, const TargetHandle& target,
                                       const Record& parameters) {
  return Confirm(*session_, ability, target, parameters, false);
}

Result<> Client::RequestAbility(AbilityId ability, const TargetHandle& target, const Record& parameters) {
  const Result<Verdict> sent = Confirm(*session_, ability, target, parameters, true);
  if (!sent) return sent.GetError();
  return {};
}

Result<> Client::ReleaseAbility(AbilityId ability) {
  Result<> known = CheckAbility(*session_, ability);
  if (known) session_->Abilities().Release(ability);
  return known;
}

Result<> Client::CancelAbility(AbilityId ability) {
  Result<> known = CheckAbility(*session_, ability);
  if (known && !Game().Ability(ability).cancellable)
    return Error{Game().Ability(ability).name + " is not Cancellable"};
  if (known) session_->Abilities().Cancel(ability);
  return known;
}

Duration Client::GetCooldownLeft(AbilityId ability) const {
  return IsInWorld() && Pawn() ? session_->Abilities().CooldownLeft(ability) : Duration{};
}

Result<> Client::Equip(size_t slot) {
  if (Result<> possible = session_->Abilities().CheckCanPredict(); !possible) return possible;
  const AbilityComponent* component = GetAbilityComponent(Pawn());
  if (slot != 0 && (component == nullptr || !component->ItemIn(slot)))
    return Error{"there is no item in slot " + std::to_string(slot)};
  session_->Abilities().Equip(slot);
  return {};
}

Result<Verdict> Client::UseEquipped(const TargetHandle& override_target) {
  const AbilityComponent* component = GetAbilityComponent(Pawn());
  const std::optional<AbilityId> ability = component != nullptr ? component->EquippedAbility() : std::nullopt;
  if (!ability) return Error{"no item with an ability is equipped"};
  return ExecuteAbilityById(*ability, override_target);
}

}  // namespace throng
