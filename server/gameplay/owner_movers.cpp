#include "server/gameplay/owner_movers.h"

#include <algorithm>
#include <utility>

#include "server/gameplay/queries.h"

namespace throng {

void OwnerMovers::Add(ActorId pawn) {
  if (!world_.TypeOf(pawn).IsOwnerMoved()) return;
  if (pawn.slot >= pawns_.size()) pawns_.resize(pawn.slot + 1U);
  pawns_[pawn.slot] = {.id = pawn, .claimed_on = world_.Now()};
  Place(pawn);
}

void OwnerMovers::Place(ActorId pawn) {
  if (Pawn* state = Find(pawn))
    world_.Notify(
        {Audience::Only(world_.OwnerOf(pawn)), event::Placed{++state->placement, world_.PoseOf(pawn)}});
}

void OwnerMovers::Claim(ActorId pawn, const PoseClaim& claim) {
  Pawn* state = Find(pawn);
  if (state == nullptr || claim.placement != state->placement) return;
  const MovementTuning tuning = world_.TypeOf(pawn).movement.value_or(MovementTuning{});
  const auto frames = static_cast<double>(world_.Now() - std::exchange(state->claimed_on, world_.Now()));
  const auto save_up = [&](double& left, int32_t speed) {
    const double per_frame = speed * kSpeedTolerance / kFramesPerSecond;
    left = std::min(left + per_frame * frames, per_frame * kSavedFrames);
  };
  save_up(state->run_left, tuning.run_speed);
  save_up(state->rise_left, tuning.jump_speed);

  const Vec3& from = world_.PoseOf(pawn).position;
  const Vec3& to = claim.pose.position;
  const double run = ExactDistance({from.x, from.y, 0}, {to.x, to.y, 0});
  const double rise = std::max(0.0, static_cast<double>(to.z) - from.z);
  if (!IsInWorld(to) || run > state->run_left || rise > state->rise_left) {
    ++refused_;
    return Place(pawn);
  }
  state->run_left -= run;
  state->rise_left -= rise;
  world_.SetPose(pawn, claim.pose);
}

OwnerMovers::Pawn* OwnerMovers::Find(ActorId pawn) {
  return pawn.slot < pawns_.size() && pawns_[pawn.slot].id == pawn && world_.Contains(pawn)
             ? &pawns_[pawn.slot]
             : nullptr;
}

}  // namespace throng
