// The client's side of abilities: the game's objects and their hooks, the pawn's requests, and the
// executions that are running here.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "client/abilities/ability.h"
#include "client/client.h"
#include "client/connection/request_sender.h"
#include "client/prediction/predicted_component.h"
#include "client/prediction/predicted_pawn.h"
#include "client/prediction/predicted_projectiles.h"
#include "client/replica/replica.h"

namespace throng {

class AbilityClient {
 public:
  static constexpr size_t kMaxUnanswered = 256;
  static constexpr size_t kMaxRuns = 4096;  // another interrupts the oldest

  // All of these are the session's, and outlive it.
  struct Parts {
    const ClientState& state;
    const ActorId& pawn;
    const GameDefinition& game;
    const Replica& replica;
    PredictedPawn& body;
    PredictedProjectiles& projectiles;
    RequestSender& requests;
    std::vector<ClientEvent>& events;
  };

  explicit AbilityClient(const Parts& parts)
      : state_(parts.state),
        pawn_(parts.pawn),
        game_(parts.game),
        replica_(parts.replica),
        body_(parts.body),
        projectiles_(parts.projectiles),
        requests_(parts.requests),
        events_(parts.events) {}

  void SetFactory(AbilityFactory factory) { factory_ = std::move(factory); }
  Ability& GetOrCreate(ActorId actor, AbilityId id);

  // Null for an actor of which the server has sent no state.
  const AbilityComponent* ComponentOf(ActorId actor) const;
  size_t Unanswered() const { return unanswered_.size(); }
  ActorId PawnId() const { return pawn_; }

  // As predicted for an owned actor, and else as far as its level carries them.
  std::optional<TagSet> TagsOf(ActorId actor) const;

  // Whether the client can send a request now, and whether it can also predict one.
  Result<> CheckReady() const;
  Result<> CheckCanPredict();

  // It makes the second of those checks itself.
  Result<Verdict> Confirm(AbilityId id, const TargetHandle& given, const Record& parameters, bool unchecked);

  // These need a client that is ready, and an ability of the game's.
  Verdict Check(AbilityId id);
  Result<> Activate(AbilityId id);
  void Deactivate();
  std::optional<AbilityId> Active() const { return active_; }
  Result<Verdict> Execute(AbilityId id, const TargetHandle& override_target);
  void Release(AbilityId id, bool waits_for_room = true);
  void Cancel(AbilityId id);
  void Equip(size_t slot);
  Duration CooldownLeft(AbilityId id);
  Result<> Branch(std::string_view section, bool now);

  // Each returns false if the server has broken the protocol.
  bool Take(const ability_message::AbilitiesChanged& change);
  bool Take(const ability_message::AbilityJudged& judged);

  // Whether this client has yet to fire the cue.
  bool IsNew(const ability_message::CueFired& cue) const;

  // Once the replica is up to date: adds its own events, and calls the hooks for all of the Update's.
  void Update(Duration server_time);
  // After each of the pawn's steps, which follow that, and after the last.
  void FollowStep();
  void Report();
  // For any change of the pawn's montage. It calls no hook.
  void OnPawnMontage();
  void EndAll();
  // Just before the session changes its pawn.
  void LetGoOfPawn();
  // For a session that is over.
  void ReportUnanswered();

 private:
  struct LocalRun : Execution {
    using Execution::Execution;

    RunId id{};
    bool begun = false;           // one of the hooks that start it has run
    bool server_is_done = false;  // so only its tasks keep it going
    std::vector<EffectId> cued;
  };
  using SharedRun = std::shared_ptr<LocalRun>;

  // One that this client has predicted, until it lets go.
  struct LocalHold {
    AbilityId ability{};
    uint32_t request = 0;
    int steps = 0;  // since the last instalment
  };

  struct Asked {
    AbilityId ability{};
    SharedRun run;  // null for one that the local check did not pass
  };

  // An attack that waits for the combo window of this play.
  struct Press {
    AbilityId ability{};
    TargetHandle target;
    Record parameters;
    PlayKey during{};
    bool released = false;
  };

  PredictedComponent& Pawn();
  PredictedComponent& ComponentFor(ActorId actor, TypeId type);
  TickNumber Tick() const { return TickAtOrAfter(FrameAt(now_)); }
  ActorLookup Around() const;
  BodyStatus BodyStatusOf(AbilityId id) const { return BodyStatusFor(game_, id, body_.Get()); }
  AbilityRequest NextRequest(AbilityRequest::Kind kind, AbilityId id) {
    return {.number = ++last_request_,
            .ability = id,
            .frame = FrameAt(now_),
            .kind = kind,
            .step = body_.NextStep(),
            .possession = body_.GetPossession().number};
  }
  void Collect();
  void DispatchNew();
  void Handle(const on::AbilityGrantChanged& change);
  void Handle(const on::AbilityJudged& judged);
  void Handle(const on::AbilityExecuted& executed);
  void Handle(const on::AbilitySignalled& signal);
  void Handle(const on::MontageActionFired& fired);
  void Handle(const on::AbilityEnded& ended);

  void Handle(const on::Destroyed& destroyed);
  void Predict(const AbilityRequest& request);
  void PredictProjectile(LocalRun& run, uint32_t request);
  // These are in ability_holds.cpp.
  bool ChangesMovement(const AbilityDefinition& ability) const;
  std::vector<EffectId> PredictCommit(const AbilityRequest& request, const BodyStatus& status);
  void LetGo(const AbilityRequest& request, bool waits_for_room);
  void FollowHolds(bool after_step);
  Result<> Play(LocalRun& run, uint32_t request, const MontagePlay& play, MontageHooks hooks,
                const BodyStatus* own = nullptr);
  void NotifyRunsOfMontage();
  void Begin(const SharedRun& run, void (Ability::*hook)(Execution&));
  void Pump(LocalRun& run);
  void End(LocalRun& run, Ending ending, std::optional<uint32_t> request = {});
  void ForEachRun(ActorId actor, const std::function<void(LocalRun&)>& visit);

  const ClientState& state_;
  const ActorId& pawn_;
  const GameDefinition& game_;
  const Replica& replica_;
  PredictedPawn& body_;
  PredictedProjectiles& projectiles_;
  RequestSender& requests_;
  std::vector<ClientEvent>& events_;
  std::vector<ClientEvent> own_events_;  // made between updates, while the game may be reading the others
  size_t dispatched_ = 0;                // of the others
  Duration now_{};

  AbilityFactory factory_;
  std::map<std::pair<ActorId, AbilityId>, std::unique_ptr<Ability>> objects_;
  std::map<ActorId, PredictedComponent> components_;
  std::optional<AbilityId> active_;
  bool activate_equipped_ = false;
  std::optional<AbilityId> put_away_;  // by the server, in this Update
  std::optional<Press> press_;
  std::vector<LocalHold> holds_;
  std::optional<std::pair<ActorId, AbilityId>> left_aiming_;  // a former pawn, in this Update
  uint32_t last_request_ = 0;
  std::map<uint32_t, Asked> unanswered_;
  std::map<uint32_t, Asked> judged_;  // in this Update
  std::vector<SharedRun> runs_;
};

}  // namespace throng
