#include "server/gameplay/movers.h"

#include <algorithm>

namespace throng {

MoveInput Movers::Mover::TakeOldest() {
  const MoveInput oldest = waiting.front();
  std::shift_left(waiting.begin(), waiting.end(), 1);
  --waiting_count;
  return oldest;
}

void Movers::Mover::ChooseInput() {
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
  if (!tuning) return;
  if (pawn.slot >= movers_.size()) movers_.resize(pawn.slot + 1U);
  movers_[pawn.slot] = {.pawn = pawn, .tuning = &*tuning, .current = {.yaw = world_.PoseOf(pawn).yaw}};
}

void Movers::Queue(const MoveCommand& command) {
  if (command.pawn.slot >= movers_.size()) return;
  Mover& mover = movers_[command.pawn.slot];
  if (mover.pawn != command.pawn) return;
  if (mover.waiting_count == kMaxWaitingInputs) {
    const bool pressed = mover.TakeOldest().jump;
    mover.waiting.front().jump |= pressed;
  }
  mover.waiting[mover.waiting_count++] = command.input;
}

void Movers::Step() {
  for (Mover& mover : movers_) {
    if (!world_.Contains(mover.pawn)) {
      mover.pawn = {};
      continue;
    }
    mover.ChooseInput();
    const Motion motion =
        StepMovement(*mover.tuning, {world_.PoseOf(mover.pawn), mover.velocity}, mover.current);
    mover.velocity = motion.velocity;
    world_.SetPose(mover.pawn, motion.pose);
  }
}

}  // namespace throng
