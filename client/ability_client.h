// The client's side of abilities: the game's objects and their hooks, the pawn's requests, and the
// executions that are running here.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "client/ability.h"
#include "client/move_sender.h"
#include "client/predicted_component.h"
#include "client/replica.h"
#include "client/request_sender.h"

namespace throng {

class AbilityClient {
 public:
  static constexpr size_t kMaxUnanswered = 256;
  static constexpr size_t kMaxRuns = 4096;  // another interrupts the oldest

  AbilityClient(Session& session, const GameDefinition& game, const Replica& replica, const MoveSender& moves,
                RequestSender& requests, std::vector<ClientEvent>& events)
      : client_(session),
        game_(game),
        replica_(replica),
        moves_(moves),
        requests_(requests),
        events_(events) {}

  void SetFactory(AbilityFactory factory) { factory_ = std::move(factory); }
  Ability& GetOrCreate(ActorId actor, AbilityId id);

  // Null for an actor of which the server has sent no state.
  const AbilityComponent* ComponentOf(ActorId actor) const;
  size_t Unanswered() const { return unanswered_.size(); }
  bool HasRoom() { return Unanswered() < kMaxUnanswered && Pawn().Outstanding() < kMaxUnanswered; }

  // These need a client that is ready, and an ability of the game's.
  Verdict Check(AbilityId id);
  Result<> Activate(AbilityId id);
  void Deactivate();
  std::optional<AbilityId> Active() const { return active_; }
  Result<Verdict> Execute(AbilityId id, const TargetHandle& override_target);
  Result<Verdict> Confirm(AbilityId id, const TargetHandle& given, const Record& parameters, bool unchecked);
  void Release(AbilityId id);
  void Cancel(AbilityId id);
  void Equip(size_t slot);
  Duration CooldownLeft(AbilityId id);

  // Each returns false if the server has broken the protocol.
  bool Take(const news::AbilitiesChanged& change);
  bool Take(const news::AbilityJudged& judged);

  // Whether this client has yet to fire the cue.
  bool IsNew(const news::CueFired& cue) const;

  // At the end of an Update: adds its own events, and calls the hooks for all of them.
  void Update(Duration server_time);
  void EndAll();

 private:
  struct LocalRun : Execution {
    using Execution::Execution;

    RunId id{};
    bool begun = false;           // one of the hooks that start it has run
    bool server_is_done = false;  // so only its tasks keep it going
    bool busy = false;
    bool ended = false;
    std::vector<EffectId> cued;
  };
  using SharedRun = std::shared_ptr<LocalRun>;

  PredictedComponent& Pawn();
  PredictedComponent& ComponentFor(ActorId actor, TypeId type);
  TickNumber Tick() const { return TickAtOrAfter(FrameAt(now_)); }
  Surroundings Around() const;
  AbilityRequest NextRequest(AbilityRequest::Kind kind, AbilityId id) {
    return {++last_request_, id, FrameAt(now_), kind};
  }
  void Dispatch(const ClientEvent& event);
  void Handle(const on::AbilityGrantChanged& change);
  void Handle(const on::AbilityJudged& judged);
  void Handle(const on::AbilityExecuted& executed);
  void Handle(const on::AbilitySignalled& signal);
  void Handle(const on::AbilityEnded& ended);

  void Handle(const on::Destroyed& destroyed);
  void Begin(const SharedRun& run, void (Ability::*hook)(Execution&));
  void Pump(LocalRun& run);
  void End(LocalRun& run, Ending ending);
  void ForEachRun(ActorId actor, const std::function<void(LocalRun&)>& visit);

  Client client_;
  const GameDefinition& game_;
  const Replica& replica_;
  const MoveSender& moves_;
  RequestSender& requests_;
  std::vector<ClientEvent>& events_;
  std::vector<ClientEvent> own_events_;  // made between updates, while the game may be reading the others
  Duration now_{};

  AbilityFactory factory_;
  std::map<std::pair<ActorId, AbilityId>, std::unique_ptr<Ability>> objects_;
  std::map<ActorId, PredictedComponent> components_;
  std::optional<AbilityId> active_;
  bool activate_equipped_ = false;
  std::optional<AbilityId> put_away_;  // by the server, in this Update
  uint32_t last_request_ = 0;
  std::map<uint32_t, SharedRun> unanswered_;  // null for one that the local check did not pass
  std::map<uint32_t, SharedRun> judged_;      // in this Update
  std::vector<SharedRun> runs_;
};

}  // namespace throng
