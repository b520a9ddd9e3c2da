#include "server/gameplay/movers.h"

#include <algorithm>

namespace throng {

MoveInput Movers::Pawn::TakeOldest() {
  const MoveInput oldest = waiting.front();
  std::shift_left(waiting.begin(), waiting.end(), 1);
  --waiting_count;
  return oldest;
}

void Movers::Pawn::ChooseInput() {
  if (waiting_count > 0) {
    current = TakeOldest();
    frames_without_input = 0;
    return;
  }
  current.jump = false;
  if (frames_without_input == kMaxCoastFrames) {
    current = {.yaw = current.yaw};
  } else {
    ++frames_without_input;
  }
}

void Movers::Add(ActorId pawn) {
  const auto& tuning = world_.TypeOf(pawn).movement;
  if (!tuning || tuning->mover != Mover::kServer) return;
  if (pawn.slot >= pawns_.size()) pawns_.resize(pawn.slot + 1U);
  pawns_[pawn.slot] = {.id = pawn, .tuning = &*tuning, .current = {.yaw = world_.PoseOf(pawn).yaw}};
}

void Movers::Halt(ActorId pawn) {
  if (Pawn* found = Find(pawn)) found->velocity = {};
}

void Movers::Push(ActorId actor, Vec3 velocity) {
  const bool known = Find(actor) != nullptr;
  if (!known) Add(actor);
  Pawn* pawn = Find(actor);
  if (pawn == nullptr) return;
  pawn->has_player &= known;
  const auto add = [](int32_t& sum, int32_t more) {
    sum = std::clamp(sum + more, -kMaxMovementRate, kMaxMovementRate);
  };
  add(pawn->velocity.x, velocity.x);
  add(pawn->velocity.y, velocity.y);
  add(pawn->velocity.z, velocity.z);
}

void Movers::Queue(const MoveCommand& command) {
  Pawn* pawn = Find(command.pawn);
  if (pawn == nullptr) return;
  if (pawn->waiting_count == kMaxWaitingInputs) {
    const bool pressed = pawn->TakeOldest().jump;
    pawn->waiting.front().jump |= pressed;
  }
  pawn->waiting[pawn->waiting_count++] = command.input;
}

void Movers::Step() {
  for (Pawn& pawn : pawns_) {
    if (!world_.Contains(pawn.id)) {
      pawn.id = {};
      continue;
    }
    pawn.ChooseInput();
    if (!pawn.has_player) pawn.current.yaw = world_.PoseOf(pawn.id).yaw;
    const Motion motion = StepMovement(*pawn.tuning, {world_.PoseOf(pawn.id), pawn.velocity}, pawn.current);
    pawn.velocity = motion.velocity;
    world_.SetPose(pawn.id, motion.pose);
    if (!pawn.has_player && motion.velocity == Vec3{} && IsGrounded(motion.pose)) pawn.id = {};
  }
}

}  // namespace throng
