// The AbilityClient's part for held abilities, and for the effects that change the pawn's movement.
#include "client/abilities/ability_client.h"

namespace throng {

bool AbilityClient::ChangesMovement(const AbilityDefinition& ability) const {
  const auto affects = [&](EffectId effect) {
    return AffectsMovement(game_, game_.Type(body_.GetPossession().type), effect);
  };
  return std::ranges::any_of(ability.effects, affects) || std::ranges::any_of(ability.while_active, affects);
}

// Returns the effects that it applied. Only the server knows whether a script keeps an execution going after
// its montage.
std::vector<EffectId> AbilityClient::PredictCommit(const AbilityRequest& request, const BodyStatus& status) {
  const AbilityDefinition& ability = game_.Ability(request.ability);
  if (const Hold* earlier = Pawn().Get().FindHold(request.ability);
      earlier != nullptr && earlier->request != 0)
    body_.Change(request.number, MovementChange::EndRun(FirstKeyOfRequest(earlier->request)));
  std::erase_if(holds_, [&](const LocalHold& hold) { return hold.ability == request.ability; });
  if (ability.held) holds_.push_back({request.ability, request.number});

  const MovementSources before(Pawn().Get(), Pawn().TakeApplications());
  std::vector<EffectId> applied = Pawn().Predict(request, status);
  const bool ends_with_montage = request.predicted && !ability.held &&
                                 ability.sync_delay == Duration::zero() &&
                                 (ability.montage || ability.attack);
  body_.Change(request.number,
               Difference(game_, before, MovementSources(Pawn().Get(), Pawn().TakeApplications()),
                          [&](RunId /*its_own*/) {
                            return RunLink{FirstKeyOfRequest(request.number), ends_with_montage};
                          }));
  return applied;
}

// A hold that has to wait for room is ended by the server's state.
void AbilityClient::LetGo(const AbilityRequest& request, bool waits_for_room) {
  std::erase_if(holds_, [&](const LocalHold& hold) { return hold.ability == request.ability; });
  const Hold* hold = Pawn().Get().FindHold(request.ability);
  if (hold == nullptr || hold->request == 0) return;
  const PlayKey run = FirstKeyOfRequest(hold->request);
  body_.Change(request.number,
               waits_for_room ? MovementChange::ReleaseRun(run) : MovementChange::EndRun(run));
  if (!HasEffectsOf(body_.Get(), run)) Pawn().Predict(request);
}

// The client lets go of what it cannot pay for, or sees interrupted. That request puts the end on the same
// step on both sides.
void AbilityClient::FollowHolds(bool after_step) {
  std::erase_if(holds_,
                [this](const LocalHold& hold) { return Pawn().Get().FindHold(hold.ability) == nullptr; });
  std::vector<std::pair<AbilityId, bool>> over;
  for (LocalHold& hold : holds_) {
    const AbilityComponent& component = Pawn().Get();
    const Hold* held = component.FindHold(hold.ability);
    const AbilityDefinition& ability =
        game_.Ability(hold.ability, held != nullptr ? held->revision : Revision{});
    if (!component.IsGranted(hold.ability) || HasAny(component.GetTags(), ability.interrupted_by)) {
      over.emplace_back(hold.ability, false);
    } else if (after_step && ability.predicted.cost && !ability.drain.empty() &&
               ++hold.steps == kStepsPerDrain) {
      hold.steps = 0;
      if (!Pawn().PredictDrain(hold.ability)) over.emplace_back(hold.ability, true);
    }
  }
  for (const auto& [ability, waits_for_room] : over) Release(ability, waits_for_room);
}

}  // namespace throng
