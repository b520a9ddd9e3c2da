#include "server/gameplay/simulation.h"

#include "common/overloaded.h"

namespace throng {

void Simulation::Step(CommandBatch& batch) {
  for (Command& command : batch.commands) Take(command);
  for (const MoveCommand& move : batch.moves) movers_.Queue(move);
  batch.commands.clear();
  batch.moves.clear();
  movers_.Step();
  writes_.ApplyDue();
  if (RunsTick(world_.Now())) Tick();
  abilities_.RunTasks();
}

void Simulation::Move(ActorId actor, const Pose& pose) {
  world_.SetPose(actor, pose);
  owner_movers_.Place(actor);
}

void Simulation::Teleport(ActorId actor, const Pose& pose) {
  world_.Teleport(actor, pose);
  movers_.Halt(actor);
  owner_movers_.Place(actor);
}

void Simulation::Take(Command& command) {
  const ConnectionId from = command.from;
  std::visit(Overloaded{
                 [&](command::Join) { passages_.push_back({from, true}); },
                 [&](command::Leave) { passages_.push_back({from, false}); },
                 [&](const PackedEdit& write) { writes_.Receive(from, write); },
                 [&](const command::ClaimPose& move) { owner_movers_.Claim(move.pawn, move.claim); },
                 [&](command::RequestAbility& asked) {
                   abilities_.Receive(from, asked.pawn, std::move(asked.request));
                 },
                 [&](RpcCall& call) { calls_.Receive(from, std::move(call)); },
             },
             command.body);
}

// A client's last requests run before it leaves.
void Simulation::Tick() {
  abilities_.Tick();
  calls_.RunWaiting();
  for (const Allowance allowance(hooks_); !passages_.empty() && allowance.IsLeft(); passages_.pop_front()) {
    const auto [connection, joins] = passages_.front();
    joins ? Join(connection) : lifecycle_.Leave(connection);
  }
  hooks_.tick();
}

void Simulation::Join(ConnectionId connection) {
  lifecycle_.Join(connection, PickSpawnPose(), [this](ActorId pawn) {
    movers_.Add(pawn);
    owner_movers_.Add(pawn);
  });
}

Pose Simulation::PickSpawnPose() {
  const double radius = ToMetres(world_.Game().spawn_radius);
  for (;;) {
    const double x = random_.Between(-1, 1);
    const double y = random_.Between(-1, 1);
    if (x * x + y * y <= 1) return {{FromMetres(x * radius), FromMetres(y * radius), 0}};
  }
}

}  // namespace throng
