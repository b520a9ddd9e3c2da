#include "server/gameplay/requests/request_queue.h"

#include <algorithm>
#include <set>
#include <utility>

namespace throng {

Duration WaitingRequest::SyncTimeAt(Duration now, Duration sync_delay) const {
  const Duration way = std::clamp(round_trip, Duration::zero(), kMaxRoundTrip) / 2;
  const Duration next_tick = now + DurationOfFrames(kFramesPerTick);
  return std::clamp(request.sync_time - sync_delay, now - way - kSyncSlack, next_tick) + sync_delay;
}

bool RequestQueue::Add(PlayerId from, ActorId pawn, const AbilityRequest& request, Duration round_trip) {
  if (!shares_.Add(from)) return false;
  const TickNumber now = TickAtOrAfter(world_.Now());
  const TickNumber tick =
      std::clamp(TickAtOrAfter(request.frame), now - kMaxTicksBehind, now + kMaxTicksAhead);
  waiting_.push_back({from, pawn, tick, world_.Now(), request, round_trip});
  return true;
}

void RequestQueue::Hurry(PlayerId from) {
  for (WaitingRequest& waiting : waiting_) {
    if (waiting.from == from) waiting.request.step.reset();
  }
}

std::vector<ActorId> RequestQueue::WaitingPawns() const {
  std::vector<ActorId> pawns(waiting_.size());
  std::ranges::transform(waiting_, pawns.begin(), &WaitingRequest::pawn);
  return pawns;
}

void RequestQueue::ServeDue(const std::function<void(const WaitingRequest&)>& serve) {
  const ScriptBudget budget(hooks_.scheduler, Work::kAbilityRequests);
  std::set<PlayerId> held_up;
  for (WaitingRequest& waiting : std::exchange(waiting_, {})) {
    if (!IsDue(waiting) || held_up.contains(waiting.from) || !budget.IsLeft()) {
      held_up.insert(waiting.from);
      waiting_.push_back(std::move(waiting));
    } else {
      shares_.Remove(waiting.from);
      serve(waiting);
    }
  }
}

bool RequestQueue::IsDue(const WaitingRequest& waiting) const {
  const FrameNumber now = world_.Now();
  if (const std::optional<uint16_t> step = waiting.request.step)
    return bodies_.HasReached(waiting.pawn, *step) || now - waiting.arrived >= kMaxWaitFrames;
  return RunsTick(now) && waiting.tick <= TickAtOrBefore(now);
}

}  // namespace throng
