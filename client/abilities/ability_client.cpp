#include "client/abilities/ability_client.h"

#include <tuple>

#include "client/animation/montage_parts.h"

namespace throng {

Result<Verdict> Ability::ConfirmExecute(const TargetHandle& target, const Record& parameters) const {
  if (owner_ != client_->PawnId()) return Error{"only the pawn's abilities can be confirmed"};
  return client_->Confirm(id_, target, parameters, false);
}

Ability& AbilityClient::GetOrCreate(ActorId actor, AbilityId id) {
  if (const auto known = objects_.find({actor, id}); known != objects_.end()) return *known->second;
  std::unique_ptr<Ability> object = factory_ ? factory_(id) : nullptr;
  if (!object) object = std::make_unique<Ability>();
  object->client_ = this;
  object->owner_ = actor;
  object->id_ = id;
  return *objects_.try_emplace({actor, id}, std::move(object)).first->second;
}

const AbilityComponent* AbilityClient::ComponentOf(ActorId actor) const {
  const auto found = components_.find(actor);
  return found == components_.end() ? nullptr : &found->second.Get();
}

std::optional<TagSet> AbilityClient::TagsOf(ActorId actor) const {
  const AbilityComponent* component = ComponentOf(actor);
  return component != nullptr ? component->GetTags() : replica_.ReadTags(actor);
}

Result<> AbilityClient::CheckReady() const {
  if (state_ != ClientState::kReady) return Error{"the client is not in the world"};
  if (!pawn_) return Error{"the client has no pawn"};
  return requests_.CheckRoom();
}

Result<> AbilityClient::CheckCanPredict() {
  if (Result<> ready = CheckReady(); !ready) return ready;
  if (Unanswered() >= kMaxUnanswered || Pawn().Outstanding() >= kMaxUnanswered)
    return Error{"too many ability requests are waiting for an answer", true};
  return {};
}

PredictedComponent& AbilityClient::Pawn() { return ComponentFor(pawn_, body_.GetPossession().type); }

PredictedComponent& AbilityClient::ComponentFor(ActorId actor, TypeId type) {
  if (const auto known = components_.find(actor); known != components_.end()) return known->second;
  return components_.try_emplace(actor, actor, AbilityComponent(game_, game_.Type(type), TickNumber{}))
      .first->second;
}

ActorLookup AbilityClient::Around() const {
  return {pawn_, body_.Facing(body_.Get().motion.pose.position),
          [this](ActorId id) -> std::optional<Subject> {
            const Actor* actor = replica_.Find(id);
            if (actor == nullptr) return std::nullopt;
            return Subject{actor->type, (id == pawn_ ? body_.Get().motion.pose : actor->pose).position,
                           TagsOf(id), TuningOf(game_.Type(actor->type), {}).height};
          },
          TerrainOf(game_, body_.Get()),
          TuningOf(game_.Type(body_.GetPossession().type), body_.Get()).height};
}

Verdict AbilityClient::Check(AbilityId id) { return CheckCaster(Pawn().Get(), id, Tick(), BodyStatusOf(id)); }

Result<> AbilityClient::Activate(AbilityId id) {
  if (!Pawn().Get().IsGranted(id)) return Error{game_.Ability(id).name + " is not granted"};
  if (active_ == id) return {};
  Deactivate();
  active_ = id;
  own_events_.emplace_back(on::AimingChanged{id, true});
  GetOrCreate(pawn_, id).HandleActivate();
  return {};
}

void AbilityClient::Deactivate() {
  activate_equipped_ = false;
  const std::optional<AbilityId> was = std::exchange(active_, std::nullopt);
  if (!was) return;
  own_events_.emplace_back(on::AimingChanged{*was, false});
  GetOrCreate(pawn_, *was).HandleDeactivate();
}

Result<Verdict> AbilityClient::Execute(AbilityId id, const TargetHandle& override_target) {
  if (const Verdict verdict = Check(id); verdict != Verdict::kAccepted && verdict != Verdict::kBuffered)
    return verdict;
  Ability& object = GetOrCreate(pawn_, id);
  return object.CanExecute(override_target) ? object.HandleExecute(override_target) : Verdict::kCannotExecute;
}

Result<Verdict> AbilityClient::Confirm(AbilityId id, const TargetHandle& given, const Record& parameters,
                                       bool unchecked) {
  if (const Result<> possible = CheckCanPredict(); !possible) return possible.GetError();
  const AbilityDefinition& ability = game_.Ability(id, body_.Get().revision);
  const Result<Packed> packed = Store(ability.parameters, parameters);
  if (!packed) return packed.GetError();
  const TargetHandle target = ResolveTarget(ability, given, Around());
  if (target.LongestList() > kMaxTargets)
    return Error{"a target has at most " + std::to_string(kMaxTargets) + " actors, locations or directions"};
  Verdict verdict = Check(id);
  if (verdict == Verdict::kAccepted) verdict = CheckTarget(ability, target, Around());
  if (verdict == Verdict::kBuffered && !unchecked) press_ = {id, given, parameters, body_.Get().playback.key};
  if (verdict != Verdict::kAccepted && !unchecked) return verdict;

  AbilityRequest request = NextRequest(AbilityRequest::Kind::kExecute, id);
  // Rounded down, since a microsecond past a frame would make the server fire a whole frame later.
  request.sync_time = std::chrono::floor<std::chrono::milliseconds>(now_) + ability.sync_delay;
  request.target = target;
  request.parameters = *packed;
  request.predicted = verdict == Verdict::kAccepted && ability.predicted.execution;
  // Waiting for its step would use up some of the delay, and gain nothing.
  if (ability.sync_delay > Duration::zero() && !ability.montage && !ability.attack && !ability.held &&
      !ChangesMovement(ability))
    request.step.reset();
  requests_.Send(request);
  unanswered_[request.number] = {id};
  if (verdict != Verdict::kAccepted) return verdict;
  Predict(request);
  FollowHolds(false);
  return verdict;
}

void AbilityClient::Predict(const AbilityRequest& request) {
  const ActorId pawn = pawn_;
  const Value parameters = Load(game_.Ability(request.ability).parameters, request.parameters);
  const auto run = std::make_shared<LocalRun>(
      Cast{pawn, request.ability, request.target, std::get<Record>(parameters), request.sync_time}, now_);
  unanswered_[request.number].run = run;

  const BodyStatus status = BodyStatusOf(request.ability);
  run->cued = PredictCommit(request, status);
  for (const EffectId effect : run->cued) {
    if (!game_.Effect(effect).cue.empty()) own_events_.emplace_back(on::Cue{pawn, effect, pawn, true});
  }
  if (!request.predicted) return;

  run->next_key_ = FirstKeyOfRequest(request.number);
  run->play_ = [this, &self = *run, number = request.number](const MontagePlay& play, MontageHooks hooks) {
    return Play(self, number, play, std::move(hooks));
  };
  if (const std::optional<MontagePlay> play = MontageOf(game_, request.ability, status))
    std::ignore = Play(*run, request.number, *play, {}, &status);
  PredictProjectile(*run, request.number);
  Begin(run, &Ability::ExecuteOwner);
}

void AbilityClient::PredictProjectile(LocalRun& run, uint32_t request) {
  const std::optional<TypeId> type = game_.Ability(run.ability).projectile;
  if (!type) return;
  const auto launch = [this, &run, request, type = *type, by = body_.Get().revision] {
    if (run.caster == pawn_) projectiles_.Add(request, type, FlightOf(game_, type, Around(), run.target, by));
  };
  run.GetRemainingSyncTime() == Duration::zero() ? launch() : run.WaitForSync(launch);
}

void AbilityClient::Release(AbilityId id, bool waits_for_room) {
  if (press_ && press_->ability == id) press_->released = true;
  const AbilityRequest request = NextRequest(AbilityRequest::Kind::kRelease, id);
  requests_.Send(request);
  LetGo(request, waits_for_room);
  ForEachRun(pawn_, [&](LocalRun& run) {
    if (run.ability != id) return;
    run.Signal("");
    if (run.montage_) body_.Order(request.number, order::Release{run.montage_->key});
    Pump(run);
  });
}

void AbilityClient::Cancel(AbilityId id) {
  if (press_ && press_->ability == id) press_.reset();
  const AbilityRequest request = NextRequest(AbilityRequest::Kind::kCancel, id);
  requests_.Send(request);
  LetGo(request, false);
  ForEachRun(pawn_, [&](LocalRun& run) {
    if (run.ability == id) End(run, Ending::kCancelled, request.number);
  });
}

// The new item's ability is activated in the next Update, after the hook that says it is granted.
void AbilityClient::Equip(size_t slot) {
  if (active_ == Pawn().Get().EquippedAbility()) Deactivate();
  AbilityRequest request = NextRequest(AbilityRequest::Kind::kEquip, {});
  request.slot = static_cast<uint8_t>(slot);
  requests_.Send(request);
  Pawn().Predict(request);
  activate_equipped_ = true;
}

// A request names the next tick, so it is in time from the frame before that tick.
Duration AbilityClient::CooldownLeft(AbilityId id) {
  const AbilityComponent& component = Pawn().Get();
  const TickNumber ready = std::max(component.ReadyAt(id), component.AllReadyAt());
  return std::max(DurationOfFrames(ready.value * kFramesPerTick - 1) - now_, Duration::zero());
}

bool AbilityClient::Take(const ability_message::AbilitiesChanged& change) {
  const Actor* actor = replica_.FindEvenHidden(change.actor);
  const bool is_pawn = pawn_ && change.actor == pawn_;
  if (actor == nullptr && !is_pawn) return true;
  const TypeId type = actor != nullptr ? actor->type : body_.GetPossession().type;
  if (!IsValid(change.state, game_, game_.Type(type))) return false;

  const std::optional<AbilityId> held = is_pawn ? Pawn().Get().EquippedAbility() : std::nullopt;
  ComponentFor(change.actor, type).Confirm(change.state, change.answered);
  if (!is_pawn || Pawn().Get().EquippedAbility() == held) return true;
  activate_equipped_ = true;
  if (held && held == active_) put_away_ = held;
  return true;
}

bool AbilityClient::Take(const ability_message::AbilityJudged& judged) {
  if (judged.verdict != Verdict::kAccepted) {
    if (pawn_) Pawn().Reject(judged.request);
    body_.Reject(judged.request);
    projectiles_.Reject(judged.request);
  }
  auto request = unanswered_.extract(judged.request);

  // A server that is too busy says so of any kind of request.
  if (!request) return judged.verdict == Verdict::kBusy;
  if (IndexOf(judged.ability) >= game_.abilities.size()) return false;
  judged_.insert(std::move(request));
  events_.emplace_back(judged);
  return true;
}

bool AbilityClient::IsNew(const ability_message::CueFired& cue) const {
  const auto request = unanswered_.find(cue.request);
  return request == unanswered_.end() || !request->second.run ||
         std::ranges::count(request->second.run->cued, cue.effect) == 0;
}

void AbilityClient::Update(Duration server_time) {
  now_ = server_time;
  dispatched_ = 0;
  for (auto& [actor, component] : components_) component.Advance(Tick());
  const bool activate = std::exchange(activate_equipped_, false);
  Collect();
  if (const auto aimed = std::exchange(left_aiming_, std::nullopt))
    GetOrCreate(aimed->first, aimed->second).HandleDeactivate();
  if (const std::optional<AbilityId> held = std::exchange(put_away_, std::nullopt); held && held == active_)
    Deactivate();

  DispatchNew();
  judged_.clear();
  if (activate && pawn_) {
    if (const std::optional<AbilityId> held = Pawn().Get().EquippedAbility()) std::ignore = Activate(*held);
  }

  NotifyRunsOfMontage();
  ForEachRun({}, [this](LocalRun& run) { Pump(run); });
  std::erase_if(runs_, [](const SharedRun& run) { return !run->IsActive(); });
}

void AbilityClient::Report() {
  Collect();
  DispatchNew();
}

void AbilityClient::Collect() {
  std::ranges::move(own_events_, std::back_inserter(events_));
  own_events_.clear();
  for (auto& [actor, component] : components_) component.Report(events_);
}

void AbilityClient::EndAll() {
  ForEachRun({}, [this](LocalRun& run) { End(run, Ending::kInterrupted); });
  Deactivate();
}

// The server runs none of the requests that it had not answered by then. It calls no hook yet.
void AbilityClient::LetGoOfPawn() {
  if (const auto component = components_.find(pawn_); component != components_.end()) {
    component->second.RejectAll();
    component->second.SetWindows({});
  }
  if (const std::optional<AbilityId> aimed = std::exchange(active_, std::nullopt)) {
    events_.emplace_back(on::AimingChanged{*aimed, false});
    left_aiming_ = {pawn_, *aimed};
  }
  for (const SharedRun& run : runs_) {
    if (run->caster != pawn_) continue;
    if (const std::optional<Execution::Montage>& montage = run->montage_)
      run->Receive(montage->key, MontagePhase::kStopped);
    run->play_ = nullptr;
  }
  press_.reset();
  holds_.clear();
  put_away_.reset();
  activate_equipped_ = true;
}

void AbilityClient::ReportUnanswered() {
  for (const auto& [request, asked] : std::exchange(unanswered_, {}))
    events_.emplace_back(on::AbilityJudged{request, asked.ability, Verdict::kConnectionLost});
}

// What the hooks lead to goes into own_events_.
void AbilityClient::DispatchNew() {
  while (dispatched_ < events_.size()) {
    std::visit(
        [this](const auto& e) {
          if constexpr (requires { this->Handle(e); }) this->Handle(e);
        },
        events_[dispatched_++]);
  }
}

void AbilityClient::Handle(const on::AbilityGrantChanged& change) {
  if (!change.granted && change.actor == pawn_ && active_ == change.ability) Deactivate();
  Ability& object = GetOrCreate(change.actor, change.ability);
  change.granted ? object.OnAbilityGranted() : object.OnAbilityLost();
}

void AbilityClient::Handle(const on::AbilityJudged& judged) {
  const SharedRun run = judged_[judged.request].run;
  if (!run) return;
  if (judged.verdict == Verdict::kAccepted) {
    run->id = judged.run;
    run->server_is_done = judged.run == RunId{};
    if (judged.sync_time != Duration::zero()) run->MoveSyncTime(judged.sync_time);
    return;
  }
  GetOrCreate(run->caster, run->ability).Rollback(*run, judged.verdict);
  End(*run, Ending::kRejected);
}

void AbilityClient::Handle(const on::AbilityExecuted& executed) {
  // Without the game's own code nothing could see it run.
  if (!factory_) return;
  const bool synced = game_.Ability(executed.ability).sync_delay > Duration::zero();
  const auto run = std::make_shared<LocalRun>(Cast{executed.actor, executed.ability, executed.target,
                                                   executed.parameters, synced ? executed.sync_time : now_},
                                              now_);
  run->id = executed.run;
  run->server_is_done = executed.run == RunId{};
  Begin(run, &Ability::ExecuteRemote);
}

void AbilityClient::Handle(const on::AbilitySignalled& signal) {
  ForEachRun(signal.actor, [&](LocalRun& run) {
    if (run.id != signal.run) return;
    if (run.begun) GetOrCreate(run.caster, run.ability).OnSignal(run, signal.name);
    run.Signal(signal.name);
    Pump(run);
  });
}

// The server does not signal a montage's events, since every client plays it for itself.
void AbilityClient::Handle(const on::MontageActionFired& fired) {
  const MontageAction& action = ActionOf(game_, fired);
  if (action.kind != ActionKind::kEvent) return;
  ForEachRun(fired.actor, [&](LocalRun& run) {
    run.Signal(action.name);
    Pump(run);
  });
}

void AbilityClient::Handle(const on::AbilityEnded& ended) {
  ForEachRun(ended.actor, [&](LocalRun& run) {
    if (run.id != ended.run) return;
    run.server_is_done = true;
    ended.ending == Ending::kFinished ? Pump(run) : End(run, ended.ending);
  });
}

void AbilityClient::Handle(const on::Destroyed& destroyed) {
  ForEachRun(destroyed.actor, [this](LocalRun& run) { End(run, Ending::kOwnerDestroyed); });
  if (destroyed.actor == pawn_) Deactivate();
  components_.erase(destroyed.actor);
  objects_.erase(objects_.lower_bound({destroyed.actor, AbilityId{}}),
                 objects_.lower_bound({destroyed.actor, static_cast<AbilityId>(kMaxAbilities)}));
}

void AbilityClient::Begin(const SharedRun& run, void (Ability::*hook)(Execution&)) {
  if (runs_.size() >= kMaxRuns) End(*SharedRun(runs_[runs_.size() - kMaxRuns]), Ending::kInterrupted);
  runs_.push_back(run);
  run->begun = true;
  (GetOrCreate(run->caster, run->ability).*hook)(*run);
  Pump(*run);
}

// Events come from the server's execution, so none can come once that is over.
void AbilityClient::Pump(LocalRun& run) {
  if (std::exchange(run.busy_, true)) return;
  run.RunDueTasks();
  run.busy_ = false;

  const auto can_come = [&](const Execution::Wait& wait) {
    return wait.kind == Execution::Wait::kTime || wait.kind == Execution::Wait::kMontage ||
           (wait.kind == Execution::Wait::kRelease && run.caster == pawn_);
  };
  if (run.server_is_done && !run.montage_ && std::ranges::none_of(run.waits_, can_come))
    End(run, run.NaturalEnding());
}

// Unless a request of this client's ends it, its montage is left to the server's correction, which says on
// which step it stopped.
void AbilityClient::End(LocalRun& run, Ending ending, std::optional<uint32_t> request) {
  if (!run.IsActive()) return;
  const Execution::Remains remains = run.Close(ending);
  if (request) body_.Change(*request, MovementChange::EndRun(FirstKeyOf(run.next_key_)));
  if (request && remains.to_stop) body_.Order(*request, order::Stop{*remains.to_stop});
  for (const Execution::Task& owed : remains.hooks) owed();
  if (run.begun) GetOrCreate(run.caster, run.ability).OnEnd(run, ending);
}

// Of one actor or, for none, of all. A visit may begin and end others.
void AbilityClient::ForEachRun(ActorId actor, const std::function<void(LocalRun&)>& visit) {
  std::vector<SharedRun> chosen;
  std::ranges::copy_if(runs_, std::back_inserter(chosen),
                       [&](const SharedRun& run) { return !actor || run->caster == actor; });
  for (const SharedRun& run : chosen) {
    if (run->IsActive()) visit(*run);
  }
}

}  // namespace throng
