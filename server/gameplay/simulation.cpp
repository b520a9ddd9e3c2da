#include "server/gameplay/simulation.h"

#include "common/base/overloaded.h"

namespace throng {

void Simulation::Step(CommandBatch& batch) {
  for (Command& command : batch.commands) Take(command);
  bodies_.Queue(batch.moves);
  batch.commands.clear();
  batch.moves.clear();
  writes_.ApplyDue();
  if (RunsTick(world_.Now())) abilities_.Components().Tick();
  abilities_.ServeDue();
  bodies_.Step(montage_steps_);
  FollowSteps();
  if (bodies_.AreAnyBehind()) {
    abilities_.ServeDue();
    bodies_.CatchUp(montage_steps_);
    FollowSteps();
  }
  if (RunsTick(world_.Now())) Tick();
  abilities_.RunTasks();
}

PublishedFrame Simulation::Publish() {
  players_.Publish();
  abilities_.Components().SendToOwners();
  bodies_.Publish();
  PublishedFrame frame = world_.Publish();
  melee_.Remember(frame.state);
  return frame;
}

void Simulation::FollowSteps() {
  melee_.Sweep(montage_steps_);
  abilities_.Follow(montage_steps_);
  melee_.Land();
  montage_steps_.clear();
}

void Simulation::Move(ActorId actor, const Pose& pose) {
  if (pose.position != world_.PoseOf(actor).position) std::ignore = bodies_.Attach(actor, {});
  world_.MoveSmoothly(actor, pose);
  bodies_.NoteMove(actor);
}

void Simulation::Teleport(ActorId actor, const Pose& pose) {
  std::ignore = bodies_.Attach(actor, {});
  const bool turns = pose.yaw != world_.PoseOf(actor).yaw;
  world_.Teleport(actor, pose);
  bodies_.NoteTeleport(actor, turns);
}

void Simulation::Take(Command& command) {
  const PlayerId from = command.from;
  std::visit(Overloaded{
                 [&](const command::Join&) { passages_.push_back(command); },
                 [&](command::Resume) { passages_.push_back(command); },
                 [&](command::Suspend) { passages_.push_back(command); },
                 [&](command::Leave) {
                   abilities_.Hurry(from);
                   passages_.push_back(command);
                 },
                 [&](const PackedEdit& write) { writes_.Receive(from, write); },
                 [&](const command::ClaimPose& move) { bodies_.Claim(move.pawn, move.step, move.claim); },
                 [&](const command::RequestAbility& asked) {
                   abilities_.Receive(from, asked.pawn, asked.request, asked.round_trip);
                 },
                 [&](RpcCall& call) { calls_.Receive(from, std::move(call)); },
             },
             command.body);
}

// A client's last requests run before it leaves.
void Simulation::Tick() {
  calls_.RunWaiting();
  for (const ScriptBudget budget(hooks_.scheduler, Work::kJoins); !passages_.empty() && budget.IsLeft();
       passages_.pop_front()) {
    const Command& passage = passages_.front();
    if (std::holds_alternative<command::Leave>(passage.body) && calls_.HasWaiting(passage.from)) break;
    Pass(passage);
  }
  hooks_.tick();
}

void Simulation::Pass(const Command& passage) {
  const PlayerId player = passage.from;
  std::visit(Overloaded{[&](const command::Join& join) { players_.Join(player, join.account); },
                        [&](const command::Suspend&) { players_.Suspend(player); },
                        [&](const command::Resume&) { players_.Resume(player); },
                        [&](const command::Leave& leave) { players_.Leave(player, leave.reason); },
                        [](const auto& /*no_passage*/) {}},
             passage.body);
}

}  // namespace throng
