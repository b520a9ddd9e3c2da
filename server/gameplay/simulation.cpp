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
  world_.MoveSmoothly(actor, pose);
  bodies_.NoteMove(actor);
}

void Simulation::Teleport(ActorId actor, const Pose& pose) {
  const bool turns = pose.yaw != world_.PoseOf(actor).yaw;
  world_.Teleport(actor, pose);
  bodies_.NoteTeleport(actor, turns);
}

void Simulation::Take(Command& command) {
  const ConnectionId from = command.from;
  std::visit(Overloaded{
                 [&](const command::Join& join) { passages_.push_back({from, join.account}); },
                 [&](command::Leave) {
                   abilities_.Hurry(from);
                   passages_.push_back({from});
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
    const auto [connection, account] = passages_.front();
    if (calls_.HasWaiting(connection)) break;
    account ? lifecycle_.Join(connection, account, PickSpawnPose()) : lifecycle_.Leave(connection);
  }
  hooks_.tick();
}

// On top of whatever is there.
Pose Simulation::PickSpawnPose() {
  const double radius = ToMetres(world_.Game().spawn_radius);
  for (;;) {
    const double x = random_.Between(-1, 1);
    const double y = random_.Between(-1, 1);
    if (x * x + y * y > 1) continue;
    const GameDefinition& game = world_.Game();
    const Vec3 point = game.bounds.Clamp(FromMetres(x * radius), FromMetres(y * radius), 0);
    const int32_t width = game.Type(game.pawn_type).movement.value_or(MovementTuning{}).radius;
    return {{point.x, point.y, bodies_.GetTerrain().FloorAt(point, width, kWorldExtent).height}};
  }
}

}  // namespace throng
