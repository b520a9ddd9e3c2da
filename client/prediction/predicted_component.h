// An owned actor's ability component as the owner expects it: the server's last word, with the requests that
// it has not answered run on top. Dropping a request and running the rest again is all that a rollback takes.
#pragma once

#include <algorithm>
#include <vector>

#include "client/events.h"
#include "common/abilities/request.h"
#include "common/abilities/validation.h"

namespace throng {

class PredictedComponent {
 public:
  PredictedComponent(ActorId actor, const AbilityComponent& start);

  const AbilityComponent& Get() const { return predicted_; }
  size_t Outstanding() const {
    return static_cast<size_t>(std::ranges::count(requests_, 0U, &Pending::instalment));
  }

  // Of an execution, an equip, or the end of a hold. Returns the effects that it applied.
  std::vector<EffectId> Predict(const AbilityRequest& request, const BodyStatus& status = {});

  // The next instalment of a hold. Returns false if it cannot be paid.
  bool PredictDrain(AbilityId ability);
  std::vector<ActiveEffect> TakeApplications() { return predicted_.TakeApplications(); }
  void Confirm(AbilityState state, uint32_t answered);
  void Reject(uint32_t number);
  void RejectAll();
  void Advance(TickNumber now);
  void SetWindows(const Windows& windows);

  // Adds an event for each difference from the last call.
  void Report(std::vector<ClientEvent>& events);

 private:
  struct Pending : AbilityRequest {
    BodyStatus status;        // when it was made
    uint32_t instalment = 0;  // if it stands for one of the hold that the request began
  };

  std::vector<EffectId> Run(const Pending& request);
  void Replay();
  void ReportCooldown(std::optional<AbilityId> ability, TickNumber& was, TickNumber ready,
                      std::vector<ClientEvent>& events) const;

  ActorId actor_;
  AbilityComponent confirmed_;
  AbilityComponent predicted_;
  std::vector<Pending> requests_;
  TickNumber now_;
  TickNumber next_change_;  // that time alone brings
  bool changed_ = false;

  // What was last reported. A cooldown that is not running has the tick 0.
  AbilityComponent reported_;
  std::vector<TickNumber> reported_ready_;  // by AbilityId
  TickNumber reported_all_ready_;
};

}  // namespace throng
