#include "client/prediction/predicted_component.h"

#include <utility>

#include "client/replica/replica.h"

namespace throng {

PredictedComponent::PredictedComponent(ActorId actor, const AbilityComponent& start)
    : actor_(actor),
      confirmed_(start),
      predicted_(start),
      reported_(start),
      reported_ready_(start.Game().abilities.size()) {}

std::vector<EffectId> PredictedComponent::Predict(const AbilityRequest& request, const BodyStatus& status) {
  changed_ = true;
  return Run(requests_.emplace_back(Pending{request, status}));
}

bool PredictedComponent::PredictDrain(AbilityId ability) {
  if (!PayDrain(predicted_, ability, actor_)) return false;
  const Hold& hold = *predicted_.FindHold(ability);
  requests_.push_back(
      {{.number = hold.request, .ability = ability, .frame = {now_.value * kFramesPerTick}}, {}, hold.paid});
  changed_ = true;
  return true;
}

void PredictedComponent::Confirm(AbilityState state, uint32_t answered) {
  confirmed_ = {confirmed_.Game(), confirmed_.Type(), std::move(state)};
  std::erase_if(requests_, [&](const Pending& request) {
    const Hold* hold = request.instalment > 0 ? confirmed_.FindHold(request.ability) : nullptr;
    const bool is_unpaid =
        hold != nullptr && hold->request == request.number && hold->paid < request.instalment;
    return request.number <= answered && !is_unpaid;
  });
  Replay();
}

void PredictedComponent::Reject(uint32_t number) {
  if (std::erase_if(requests_, [&](const AbilityRequest& request) { return request.number == number; }) > 0)
    Replay();
}

void PredictedComponent::RejectAll() {
  requests_.clear();
  Replay();
}

void PredictedComponent::Advance(TickNumber now) {
  const TickNumber before = std::exchange(now_, now);
  if (now == before && !changed_) return;
  changed_ |= now < before || now >= next_change_;
  if (requests_.empty()) confirmed_.Advance(now);
  predicted_.Advance(now);
}

void PredictedComponent::SetWindows(const Windows& windows) {
  changed_ |= predicted_.GetWindows() != windows;
  predicted_.SetWindows(windows);
}

// A request that relied on a rejected one no longer passes, and so is undone with it.
std::vector<EffectId> PredictedComponent::Run(const Pending& request) {
  const TickNumber tick = TickAtOrAfter(request.frame);
  predicted_.Advance(tick);
  if (request.kind == AbilityRequest::Kind::kEquip) {
    predicted_.Equip(request.slot);
    return {};
  }
  if (request.instalment > 0) {
    PayDrain(predicted_, request.ability, actor_);
    return {};
  }
  if (request.kind != AbilityRequest::Kind::kExecute) {
    predicted_.EndHold(request.ability);
    return {};
  }
  if (CheckCaster(predicted_, request.ability, tick, request.status) != Verdict::kAccepted) return {};
  const EffectCause cause{
      .source = actor_, .run = static_cast<RunId>(~request.number), .revision = request.status.revision};
  return Commit(predicted_, request.ability, tick, cause, request.status.attack,
                predicted_.Game().Ability(request.ability).predicted, request.number);
}

void PredictedComponent::Replay() {
  const Windows windows = std::exchange(predicted_, confirmed_).GetWindows();
  for (const Pending& request : requests_) Run(request);
  predicted_.SetWindows(windows);
  predicted_.Advance(now_);
  changed_ = true;
}

void PredictedComponent::Report(std::vector<ClientEvent>& events) {
  if (!std::exchange(changed_, false)) return;
  const GameDefinition& game = predicted_.Game();
  for (size_t i = 0; i < game.abilities.size(); ++i) {
    const auto ability = static_cast<AbilityId>(i);
    if (predicted_.IsGranted(ability) != reported_.IsGranted(ability))
      events.emplace_back(on::AbilityGrantChanged{actor_, ability, predicted_.IsGranted(ability)});
    ReportCooldown(ability, reported_ready_[i], predicted_.ReadyAt(ability), events);
  }
  ReportCooldown(std::nullopt, reported_all_ready_, predicted_.AllReadyAt(), events);
  for (const AttributeAmount& start : predicted_.Type().kit.attributes) {
    const Amount from = reported_.Current(start.attribute).value_or(0);
    const Amount to = predicted_.Current(start.attribute).value_or(0);
    if (from != to)
      events.emplace_back(on::AttributeChanged{actor_, start.attribute, FromAmount(from), FromAmount(to)});
  }
  ReportTags(actor_, reported_.GetTags(), predicted_.GetTags(), events);
  if (predicted_.State().items != reported_.State().items ||
      predicted_.State().equipped != reported_.State().equipped)
    events.emplace_back(on::InventoryChanged{actor_});
  reported_ = predicted_;

  next_change_ = predicted_.NextEvent();
  for (const TickNumber ready : reported_ready_)
    next_change_ = ready > now_ ? std::min(next_change_, ready) : next_change_;
  if (reported_all_ready_ > now_) next_change_ = std::min(next_change_, reported_all_ready_);
}

// The server may move the end of a running cooldown, which is no new one.
void PredictedComponent::ReportCooldown(std::optional<AbilityId> ability, TickNumber& was, TickNumber ready,
                                        std::vector<ClientEvent>& events) const {
  const bool ran = was != TickNumber{};
  const bool runs = ready > now_;
  const bool ended = ran && (!runs || was <= now_);
  if (ended) events.emplace_back(on::CooldownEnded{actor_, ability});
  if (runs && (!ran || ended))
    events.emplace_back(
        on::CooldownStarted{actor_, ability, DurationOfFrames((ready - now_) * kFramesPerTick)});
  was = runs ? ready : TickNumber{};
}

}  // namespace throng
