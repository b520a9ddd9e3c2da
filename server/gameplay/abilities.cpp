#include "server/gameplay/abilities.h"

#include <algorithm>
#include <tuple>

#include "common/base/prefetch.h"

namespace throng {

Abilities::Abilities(World& world, Bodies& bodies, const Hooks& hooks)
    : world_(world), hooks_(hooks), bodies_(bodies), ability_hooks_(world.Game().abilities.size()) {
  components_.on_change = [this](ActorId actor) { InterruptIfDue(actor); };
  components_.on_prefetch = std::bind_front(&Abilities::PrefetchRuns, this);
  components_.on_movement = std::bind_front(&Abilities::FollowMovement, this);
  montages_.on_phase = std::bind_front(&Abilities::OnMontagePhase, this);
  // Clients find a montage's events for themselves.
  montages_.on_event = [this](ActorId actor, const std::string& name) {
    for (const std::shared_ptr<Run>& run : RunsOf(actor)) run->Signal(name);
  };
}

void Abilities::Receive(PlayerId from, ActorId pawn, const AbilityRequest& request, Duration round_trip) {
  if (!requests_.Add(from, pawn, request, round_trip))
    world_.Notify({Recipients::Only(from),
                   ability_message::AbilityJudged{request.number, request.ability, Verdict::kBusy}});
}

void Abilities::ServeDue() {
  const std::vector<ActorId> pawns = requests_.WaitingPawns();
  for (const ActorId pawn : pawns) bodies_.PrefetchBody(pawn);
  components_.PrefetchAll(pawns);
  requests_.ServeDue([this](const WaitingRequest& waiting) { Serve(waiting); });
  ServeHolds();
}

void Abilities::Follow(std::span<const MontageStep> montage_steps) {
  std::vector<ActorId> actors(montage_steps.size());
  std::ranges::transform(montage_steps, actors.begin(), &MontageStep::actor);
  PrefetchRuns(actors);
  montages_.Follow(montage_steps);
  for (const MontageStep& montage_step : montage_steps) {
    if (!presses_.contains(montage_step.actor) ||
        !IsOpen(world_.Game(), montages_.Of(montage_step.actor), ActionKind::kCombo))
      continue;
    const Press press = std::move(presses_.extract(montage_step.actor).mapped());
    const Result<Verdict> verdict = ConfirmExecute(press.cast);
    if (press.released && verdict && *verdict == Verdict::kAccepted)
      Release(montage_step.actor, press.cast.ability);
  }
}

void Abilities::Serve(const WaitingRequest& waiting) {
  using Kind = AbilityRequest::Kind;
  const AbilityRequest& request = waiting.request;
  const ActorId pawn = waiting.pawn;
  bodies_.Answer(pawn, request.number);
  if (request.kind == Kind::kExecute) return Judge(waiting);
  if (!bodies_.IsPawn(pawn)) return;
  components_.Answer(pawn, request.number);
  const bool exists = IndexOf(request.ability) < ability_hooks_.size();
  // The owner keeps the end of a hold in its prediction until a state includes it.
  if (exists && world_.Game().Ability(request.ability).held) components_.SendAgain(pawn);
  if (request.kind == Kind::kRelease) {
    Release(pawn, request.ability);
  } else if (request.kind == Kind::kCancel) {
    if (exists && world_.Game().Ability(request.ability).cancellable) Cancel(pawn, request.ability);
  } else if (request.kind == Kind::kEquip) {
    components_.Change(pawn, [&](AbilityComponent& component) { component.Equip(request.slot); });
  } else {
    montages_.Order(pawn,
                    order::Branch{request.play, request.slot, request.kind == Kind::kJumpToSection, true});
  }
}

void Abilities::Judge(const WaitingRequest& waiting) {
  const AbilityRequest& request = waiting.request;
  const auto reject = [&](Verdict verdict) {
    world_.Notify({Recipients::Only(waiting.from),
                   ability_message::AbilityJudged{request.number, request.ability, verdict}});
  };
  if (IndexOf(request.ability) >= ability_hooks_.size() || !bodies_.IsPawn(waiting.pawn))
    return reject(Verdict::kNotGranted);
  const AbilityDefinition& ability = DefinitionFor(waiting.pawn, request.ability);
  if (!IsValid(ability.parameters, request.parameters)) return reject(Verdict::kBadParameters);
  const bool synced = ability.sync_delay > Duration::zero();
  if (request.sync_time < ability.sync_delay) return reject(Verdict::kBadSyncTime);

  const Cast cast{waiting.pawn, request.ability, request.target,
                  std::get<Record>(Load(ability.parameters, request.parameters)),
                  synced ? waiting.SyncTimeAt(world_.Clock(), ability.sync_delay) : world_.Clock()};
  const Verdict verdict = Validate(cast, waiting.tick);
  if (verdict == Verdict::kBuffered) Buffer(cast);
  verdict == Verdict::kAccepted ? Begin(cast, waiting.tick, &waiting) : reject(verdict);
}

Verdict Abilities::Validate(const Cast& cast, TickNumber tick) {
  const auto check_data = [&] {
    if (!world_.Contains(cast.caster) || retiring_.contains(cast.caster)) return Verdict::kNotGranted;
    const Verdict verdict = CheckCaster(components_.Of(cast.caster), cast.ability, tick, BodyStatusOf(cast));
    if (verdict != Verdict::kAccepted) return verdict;
    return CheckTarget(DefinitionFor(cast.caster, cast.ability), cast.target, ActorLookupOf(cast.caster));
  };
  const Verdict verdict = check_data();
  const auto& can_execute = HooksOf(cast.ability).can_execute;
  if (verdict != Verdict::kAccepted || !can_execute) return verdict;

  // The hook may have changed anything.
  return can_execute(cast) ? check_data() : Verdict::kCannotExecute;
}

BodyStatus Abilities::BodyStatusOf(const Cast& cast) const {
  return BodyStatusFor(world_.Game(), cast.ability, bodies_.Of(cast.caster));
}

void Abilities::Buffer(const Cast& cast) { presses_[cast.caster] = {cast, montages_.Of(cast.caster).key}; }

ActorLookup Abilities::ActorLookupOf(ActorId caster) {
  return {caster, world_.PoseOf(caster),
          [this](ActorId actor) -> std::optional<Subject> {
            if (!world_.Contains(actor)) return std::nullopt;
            return Subject{world_.TypeIdOf(actor), world_.PoseOf(actor).position,
                           components_.Of(actor).GetTags(), bodies_.TuningOf(actor).height};
          },
          world_.GetTerrain(), bodies_.TuningOf(caster).height};
}

Result<Verdict> Abilities::ExecuteAbility(Cast cast) {
  const auto& handle_execute = HooksOf(cast.ability).handle_execute;
  if (!handle_execute) return ConfirmExecute(std::move(cast));
  const Verdict verdict = CheckCaster(components_.Of(cast.caster), cast.ability, TickAtOrBefore(world_.Now()),
                                      BodyStatusOf(cast));
  return verdict == Verdict::kAccepted || verdict == Verdict::kBuffered ? handle_execute(cast) : verdict;
}

Result<Verdict> Abilities::ConfirmExecute(Cast cast) {
  const AbilityDefinition& ability = DefinitionFor(cast.caster, cast.ability);
  const Result<Packed> parameters = Store(ability.parameters, cast.parameters);
  if (!parameters) return parameters.GetError();
  cast.parameters = std::get<Record>(Load(ability.parameters, *parameters));
  cast.target = ResolveTarget(ability, cast.target, ActorLookupOf(cast.caster));
  cast.sync_time = world_.Clock() + ability.sync_delay;
  const TickNumber tick = TickAtOrBefore(world_.Now());
  const Verdict verdict = Validate(cast, tick);
  if (verdict == Verdict::kAccepted) Begin(cast, tick, nullptr);
  if (verdict == Verdict::kBuffered) Buffer(cast);
  return verdict;
}

void Abilities::Begin(const Cast& cast, TickNumber tick, const WaitingRequest* request) {
  const AbilityDefinition& ability = world_.Game().Ability(cast.ability);
  const bool synced = ability.sync_delay > Duration::zero();
  const BodyStatus status = BodyStatusOf(cast);
  const std::optional<AttackId> attack = status.attack;
  const auto run = std::make_shared<Run>(cast, world_.Clock());
  last_run_ = std::max(last_run_ + 1, 1U);
  run->id = static_cast<RunId>(last_run_);
  run->revision = status.revision;

  run->lasts = synced || ability.held || HooksOf(cast.ability).execute_remote;
  if (request != nullptr && request->request.predicted) run->predicted_request = request->request.number;
  run->next_key_ = ChooseKey(cast.caster, request);
  // Its viewers have only its montage, but an owner that predicts that has to learn why it stopped.
  run->lasts_for_owner =
      run->lasts || (request != nullptr && request->request.predicted && (ability.montage || attack));
  run->play_ = [this, &self = *run](const MontagePlay& play, MontageHooks hooks) {
    return Play(self, play, std::move(hooks), std::nullopt);
  };
  if (ability.held) BeginHold(run, request != nullptr);
  runs_.emplace(run->id, run);
  if (cast.caster.slot >= by_slot_.size()) by_slot_.resize(cast.caster.slot + 1U);
  by_slot_[cast.caster.slot].push_back(run);
  turns_.push_back(run);

  // All are told before any hook runs, since that may end the execution or its caster.
  components_.Change(cast.caster, [&](AbilityComponent& component) {
    const RunId told = run->lasts ? run->id : RunId{};
    Recipients recipients = RecipientsOf(cast);
    if (request != nullptr && request->request.predicted) recipients.except = request->from;
    world_.Notify({recipients, ability_message::AbilityExecuted{
                                   cast.caster, cast.ability, told, synced ? cast.sync_time : Duration{},
                                   cast.target, *Store(ability.parameters, cast.parameters)}});
    const uint32_t number = request != nullptr ? request->request.number : 0;
    for (const EffectId effect :
         Commit(component, cast.ability, tick,
                {.source = cast.caster, .run = run->id, .revision = run->revision}, attack, {}, number))
      components_.FireCue(cast.caster, effect, cast.caster, number);
    if (request == nullptr) return;
    components_.Answer(cast.caster, number);
    world_.Notify({Recipients::Only(request->from),
                   ability_message::AbilityJudged{number, cast.ability, Verdict::kAccepted,
                                                  run->lasts_for_owner ? run->id : RunId{},
                                                  synced ? cast.sync_time : Duration{}}});
  });
  if (const auto runs = RunsOf(cast.caster); runs.size() > kMaxRunsOfActor)
    End(runs.front()->id, Ending::kInterrupted);

  Pump(*run, [&] { Launch(*run, status); });
}

void Abilities::Launch(Run& run, const BodyStatus& status) {
  if (const std::optional<MontagePlay> play = MontageOf(world_.Game(), run.ability, status))
    std::ignore = Play(run, *play, {}, status.attack);
  if (!run.IsActive()) return;
  if (run.GetRemainingSyncTime() == Duration::zero()) {
    ApplyToTargets(run);
  } else {
    run.WaitForSync([this, &run] { ApplyToTargets(run); });
  }
  if (const auto& hook = HooksOf(run.ability).execute_remote; hook && run.IsActive()) hook(run);
}

// An owner that repeats a request's number would have one play taken for another.
PlayKey Abilities::ChooseKey(ActorId caster, const WaitingRequest* request) {
  if (request == nullptr) return montages_.NewKey();
  const PlayKey key = FirstKeyOfRequest(request->request.number);
  const auto has_it = [&](const std::shared_ptr<Run>& run) { return FirstKeyOf(run->next_key_) == key; };
  const bool is_taken =
      FirstKeyOf(montages_.Of(caster).key) == key || std::ranges::any_of(RunsOf(caster), has_it);
  return is_taken ? montages_.NewKey() : key;
}

Result<> Abilities::Play(Run& run, const MontagePlay& play, MontageHooks hooks,
                         std::optional<AttackId> attack) {
  if (Result<> valid = CheckPlay(play, world_.Game(), bodies_.RevisionOf(run.caster)); !valid) return valid;
  const ActorId caster = run.caster;
  const bool released = run.IsReleased();
  const order::Play start{run.Await(play, std::move(hooks)), play, HeadingOf(run.target), attack};
  montages_.Order(caster, start);
  if (released) montages_.Order(caster, order::Release{start.key});
  return {};
}

// The tasks that this wakes run at the end of the frame.
void Abilities::OnMontagePhase(ActorId actor, PlayKey key, MontagePhase phase) {
  for (const std::shared_ptr<Run>& run : RunsOf(actor)) run->Receive(key, phase);
  const auto press = presses_.find(actor);
  if (press != presses_.end() && press->second.during == key && phase > MontagePhase::kBlendingOut)
    presses_.erase(press);
}

Recipients Abilities::RecipientsOf(const Cast& cast) const {
  Recipients recipients = Recipients::ForegroundOf(cast.caster);
  recipients.reach = world_.Game().Ability(cast.ability).reach;
  for (const ActorId target : cast.target.actors) {
    if (const PlayerId owner = world_.OwnerOf(target)) recipients.also.push_back(owner);
  }
  return recipients;
}

// An owner that predicted the execution follows it too.
void Abilities::SendToFollowers(const Run& run, AbilityMessage news) {
  if (run.lasts_for_owner)
    world_.Notify({{.also = {world_.OwnerOf(run.caster)}, .followers_of = run.id}, std::move(news)});
}

void Abilities::ApplyToTargets(const Run& run) {
  const std::vector<EffectId>& effects = world_.Game().Ability(run.ability).target_effects;
  for (const ActorId target : run.target.actors) {
    if (!effects.empty() && world_.Contains(target))
      components_.ApplyEffects(target, effects, {.source = run.caster, .revision = run.revision});
  }
  const std::optional<TypeId> type = world_.Game().Ability(run.ability).projectile;
  if (!type || !world_.Contains(run.caster)) return;
  const PlayerId owner = world_.OwnerOf(run.caster);
  const ActorId projectile = launch_projectile(
      *type, FlightOf(world_.Game(), *type, ActorLookupOf(run.caster), run.target, run.revision), run.caster);
  if (run.predicted_request != 0)
    world_.Notify({Recipients::Only(owner), Launched{run.predicted_request, projectile}});
}

// An execution that is left with no task has finished. The caller keeps it alive.
void Abilities::Pump(Run& run, const std::function<void()>& first) {
  if (run.busy_ || !run.IsActive()) return;
  run.busy_ = true;
  if (first) first();
  run.RunDueTasks();
  run.busy_ = false;
  if (run.waits_.empty() && !run.montage_ && !run.is_holding) End(run.id, run.NaturalEnding());
}

// Those that the budget does not reach go first on the next frame.
void Abilities::RunTasks() {
  constexpr size_t kRunsAhead = 8;
  const ScriptBudget budget(hooks_.scheduler, Work::kTasks);
  const size_t count = turns_.size();
  size_t taken = 0;
  for (; taken < count && budget.IsLeft(); ++taken) {
    if (taken + kRunsAhead < count) Prefetch(turns_[taken + kRunsAhead].get());
    Run& run = *turns_[taken];
    world_.Contains(run.caster) ? Pump(run) : End(run.id, Ending::kOwnerDestroyed);
  }
  if (taken < count) std::ranges::rotate(turns_, turns_.begin() + static_cast<ptrdiff_t>(taken));
  std::erase_if(turns_, [](const std::shared_ptr<Run>& run) { return !run->IsActive(); });
}

void Abilities::SendEvent(ActorId actor, const std::string& name) { Signal(actor, std::nullopt, name); }

void Abilities::Release(ActorId actor, std::optional<AbilityId> ability) {
  if (const auto press = presses_.find(actor); press != presses_.end())
    press->second.released |= !ability || press->second.cast.ability == ability;
  Signal(actor, ability, "");
}

void Abilities::Signal(ActorId actor, std::optional<AbilityId> ability, const std::string& name) {
  for (const std::shared_ptr<Run>& run : RunsOf(actor, ability)) {
    if (!run->IsActive() || (name.empty() && run->IsReleased())) continue;
    SendToFollowers(*run, ability_message::AbilitySignalled{actor, run->id, name});
    run->Signal(name);
    if (const auto& montage = run->montage_; name.empty() && montage)
      montages_.Order(actor, order::Release{montage->key});
    if (name.empty() && run->is_holding) LetGo(*run);
    Pump(*run);
  }
}

void Abilities::Cancel(ActorId actor, std::optional<AbilityId> ability) {
  const auto press = presses_.find(actor);
  if (press != presses_.end() && (!ability || press->second.cast.ability == ability)) presses_.erase(press);
  for (const std::shared_ptr<Run>& run : RunsOf(actor, ability)) End(run->id, Ending::kCancelled);
}

Run* Abilities::Find(RunId id) const {
  const auto run = runs_.find(id);
  return run == runs_.end() ? nullptr : run->second.get();
}

void Abilities::End(RunId id, Ending ending) {
  const auto entry = runs_.extract(id);
  if (!entry) return;
  Run& run = *entry.mapped();
  const Execution::Remains remains = run.Close(ending);
  Runs& siblings = by_slot_[run.caster.slot];
  siblings.erase(std::find(siblings.begin(), siblings.end(), entry.mapped()));
  if (ending != Ending::kOwnerDestroyed) {
    SendToFollowers(run, ability_message::AbilityEnded{run.caster, id, ending});
    if (remains.to_stop) montages_.Order(run.caster, order::Stop{*remains.to_stop});
    if (!world_.Game().Ability(run.ability).while_active.empty() && world_.Contains(run.caster)) {
      ChangeMovement(run.caster, MovementChange::EndRun(FirstKeyOf(run.next_key_)));
      components_.Change(run.caster, [&](AbilityComponent& component) {
        component.RemoveEffects([&](const ActiveEffect& active) { return active.cause.run == id; });
      });
    }
    EndHold(run);
  }
  run.is_holding = false;
  for (const Execution::Task& owed : remains.hooks) owed();
  if (const auto& hook = HooksOf(run.ability).on_end) hook(run, ending);
}

void Abilities::ListRevisions(RevisionSet& used) const {
  for (const auto& [id, run] : runs_) used.set(IndexOf(run->revision));
  components_.ListRevisions(used);
}

void Abilities::Retire(ActorId actor, const std::function<void()>& destroy) {
  retiring_.insert(actor);
  for (const std::shared_ptr<Run>& run : RunsOf(actor)) End(run->id, Ending::kOwnerDestroyed);
  destroy();
  retiring_.erase(actor);
  presses_.erase(actor);
}

void Abilities::InterruptIfDue(ActorId actor) {
  for (const std::shared_ptr<Run>& run : RunsOf(actor)) {
    if (!run->IsActive()) continue;
    const AbilityComponent& component = components_.Of(actor);
    if (!component.IsGranted(run->ability) ||
        HasAny(component.GetTags(), world_.Game().Ability(run->ability).interrupted_by))
      End(run->id, Ending::kInterrupted);
  }
}

void Abilities::PrefetchRuns(std::span<const ActorId> actors) const {
  for (const ActorId actor : actors) {
    if (actor.slot < by_slot_.size()) Prefetch(&by_slot_[actor.slot]);
  }
  for (const ActorId actor : actors) {
    for (size_t i = 0; actor.slot < by_slot_.size() && i < by_slot_[actor.slot].size(); ++i)
      Prefetch(by_slot_[actor.slot][i].get());
  }
}

Abilities::Runs Abilities::RunsOf(ActorId actor, std::optional<AbilityId> ability) const {
  Runs runs;
  if (actor.slot >= by_slot_.size()) return runs;
  for (const std::shared_ptr<Run>& run : by_slot_[actor.slot]) {
    if (run->caster == actor && (!ability || run->ability == ability)) runs.push_back(run);
  }
  return runs;
}

}  // namespace throng
