// The hooks of one ability of one actor, which the C API turns into events. Every hook is optional: without
// any, an ability does what its definition says.
#pragma once

#include "common/abilities/execution.h"
#include "common/abilities/validation.h"

namespace throng {

class AbilityClient;

// The hooks run inside ClientHost::Update, when the replica is up to date, or inside the call that leads to
// them.
class Ability {
 public:
  Ability() = default;
  Ability(const Ability&) = delete;
  Ability& operator=(const Ability&) = delete;
  virtual ~Ability() = default;

  // This works from the first hook on, but not in a constructor.
  AbilityId GetId() const { return id_; }

  // For the pawn. Only this sends a request or spends anything.
  Result<Verdict> ConfirmExecute(const TargetHandle& target, const Record& parameters = {}) const;

  // On the owner.
  virtual void OnAbilityGranted() {}
  virtual void OnAbilityLost() {}
  virtual void HandleActivate() {}
  virtual void HandleDeactivate() {}
  virtual bool CanExecute(const TargetHandle& /*override_target*/) { return true; }

  // What it returns is what ExecuteAbility does. It may confirm later, or never.
  virtual Result<Verdict> HandleExecute(const TargetHandle& override_target) {
    return ConfirmExecute(override_target);
  }
  virtual void ExecuteOwner(Execution& /*execution*/) {}

  // The server rejected a confirm. The predicted cooldown, cost, effects and tags are already undone.
  virtual void Rollback(const Execution& /*execution*/, Verdict /*verdict*/) {}

  // On a client that did not predict it.
  virtual void ExecuteRemote(Execution& /*execution*/) {}

  // The server's script has signalled it. The release of the input has no name.
  virtual void OnSignal(const Execution& /*execution*/, std::string_view /*name*/) {}

  // Once for each ExecuteOwner or ExecuteRemote, however it ends. Its tasks have stopped.
  virtual void OnEnd(const Execution& /*execution*/, Ending /*ending*/) {}

 private:
  friend class AbilityClient;

  AbilityClient* client_ = nullptr;
  ActorId owner_;
  AbilityId id_{};
};

}  // namespace throng
