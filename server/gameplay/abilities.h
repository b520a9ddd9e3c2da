// The server's side of executions: it judges each, tells those within its reach, and runs it to its end.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

#include "common/abilities/execution.h"
#include "common/abilities/request.h"
#include "common/abilities/validation.h"
#include "common/combat/projectile.h"
#include "server/gameplay/ability_components.h"
#include "server/gameplay/combat/montages.h"
#include "server/gameplay/requests/request_queue.h"

namespace throng {

struct Run : Execution {
  using Execution::Execution;

  RunId id{};
  Revision revision{};
  uint32_t predicted_request = 0;  // if its owner runs it too

  // As far as clients were told.
  bool lasts = false;
  bool lasts_for_owner = false;

  // Of a Held ability.
  bool is_holding = false;
  bool is_drain_predicted = false;
  uint32_t paid_on = 0;  // by Bodies::StepsOf
};

// One ability's logic on the server, in C++ or from its script. Each is optional.
struct AbilityHooks {
  std::function<bool(const Cast&)> can_execute;

  // For an execution that the server starts. Nothing happens unless it calls ConfirmExecute, now or later.
  std::function<Verdict(const Cast&)> handle_execute;
  std::function<void(Run&)> execute_remote;
  std::function<void(Run&, Ending)> on_end;
};

class Abilities {
 public:
  static constexpr size_t kMaxRunsOfActor = 32;  // another interrupts the oldest

  Abilities(World& world, Bodies& bodies, const Hooks& hooks);

  AbilityComponents& Components() { return components_; }
  Montages& GetMontages() { return montages_; }
  AbilityHooks& HooksOf(AbilityId ability) { return ability_hooks_[IndexOf(ability)]; }

  void Receive(PlayerId from, ActorId pawn, const AbilityRequest& request, Duration round_trip = {});
  void Hurry(PlayerId from) { requests_.Hurry(from); }
  // Before each round of steps, and after it.
  void ServeDue();
  void Follow(std::span<const MontageStep> montage_steps);
  // On every frame, so that a task waits no longer than that.
  void RunTasks();

  // These start an execution from the server, with or without handle_execute. An error is of the parameters.
  Result<Verdict> ExecuteAbility(Cast cast);
  Result<Verdict> ConfirmExecute(Cast cast);

  // Of the actor's executions. Naming no ability means all.
  void SendEvent(ActorId actor, const std::string& name);
  void Release(ActorId actor, std::optional<AbilityId> ability);
  void Cancel(ActorId actor, std::optional<AbilityId> ability);

  // Null once it has ended.
  Run* Find(RunId id) const;
  void End(RunId id, Ending ending);
  void ListRevisions(RevisionSet& used) const;

  // For an actor that is about to be destroyed. It starts no execution until `destroy` has returned.
  void Retire(ActorId actor, const std::function<void()>& destroy);

  // For an ability's Projectile, and its caster.
  std::function<ActorId(TypeId, const Flight&, ActorId)> launch_projectile;

 private:
  using Runs = InlineVector<std::shared_ptr<Run>, 2>;  // oldest first

  // An attack that waits for the combo window of this play.
  struct Press {
    Cast cast;
    PlayKey during{};
    bool released = false;
  };

  // These are in held_abilities.cpp.
  void BeginHold(const std::shared_ptr<Run>& run, bool by_owner);
  void ServeHolds();
  void Drain(Run& run);
  void LetGo(Run& run);
  void EndHold(Run& run);
  void FollowMovement(ActorId actor, const MovementSources& before, const MovementSources& after);
  void ChangeMovement(ActorId actor, const MovementChange& change);

  void Serve(const WaitingRequest& waiting);
  void Judge(const WaitingRequest& waiting);
  Verdict Validate(const Cast& cast, TickNumber tick);
  BodyStatus BodyStatusOf(const Cast& cast) const;
  const AbilityDefinition& DefinitionFor(ActorId caster, AbilityId ability) const {
    return world_.Game().Ability(ability, bodies_.RevisionOf(caster));
  }
  void Buffer(const Cast& cast);
  ActorLookup ActorLookupOf(ActorId caster);
  void Begin(const Cast& cast, TickNumber tick, const WaitingRequest* request);
  void Launch(Run& run, const BodyStatus& status);
  PlayKey ChooseKey(ActorId caster, const WaitingRequest* request);
  Result<> Play(Run& run, const MontagePlay& play, MontageHooks hooks, std::optional<AttackId> attack);
  void OnMontagePhase(ActorId actor, PlayKey key, MontagePhase phase);
  Recipients RecipientsOf(const Cast& cast) const;
  void SendToFollowers(const Run& run, AbilityMessage news);
  void ApplyToTargets(const Run& run);
  void Pump(Run& run, const std::function<void()>& first = {});
  void Signal(ActorId actor, std::optional<AbilityId> ability, const std::string& name);
  void InterruptIfDue(ActorId actor);
  void PrefetchRuns(std::span<const ActorId> actors) const;
  Runs RunsOf(ActorId actor, std::optional<AbilityId> ability = {}) const;

  World& world_;
  const Hooks& hooks_;
  Bodies& bodies_;
  AbilityComponents components_{world_, hooks_};
  Montages montages_{world_, bodies_, components_, hooks_};
  RequestQueue requests_{world_, bodies_, hooks_};
  std::vector<AbilityHooks> ability_hooks_;  // by AbilityId
  std::map<ActorId, Press> presses_;
  std::unordered_map<RunId, std::shared_ptr<Run>> runs_;
  std::vector<Runs> by_slot_;
  std::vector<std::shared_ptr<Run>>
      turns_;  // in the order in which RunTasks takes them, and some that have ended
  std::vector<std::shared_ptr<Run>> holds_;  // and some that have ended
  std::set<ActorId> retiring_;
  uint32_t last_run_ = 0;
};

}  // namespace throng
