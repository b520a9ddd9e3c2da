#include "server/gameplay/simulation.h"

namespace throng {

void Simulation::Step(CommandBatch& batch) {
  for (Command& command : batch.commands) {
    if (const auto* write = std::get_if<command::WriteProperty>(&command.body)) {
      Apply(command.from, *write);
    } else {
      waiting_for_tick_.push_back(std::move(command));
    }
  }
  for (const MoveCommand& move : batch.moves) movers_.Queue(move);
  batch.commands.clear();
  batch.moves.clear();
  movers_.Step();

  if (!RunsTick(world_.Now())) return;
  for (const Command& command : waiting_for_tick_) {
    std::visit([&](const auto& body) { Apply(command.from, body); }, command.body);
  }
  waiting_for_tick_.clear();
}

void Simulation::Apply(ConnectionId from, const command::Join& /*join*/) {
  const std::optional<ActorId> pawn = world_.Spawn(world_.Game().pawn_type, PickSpawnPose(), from);
  world_.ReportJoin({from, pawn.value_or(ActorId{})});
  if (!pawn) return;
  pawns_[from] = *pawn;
  movers_.Add(*pawn);
  for (const AbilityId ability : world_.TypeOf(*pawn).abilities) abilities_.Grant(*pawn, ability);
}

void Simulation::Apply(ConnectionId from, const command::Leave& /*leave*/) {
  pawns_.erase(from);
  for (const ActorId actor : world_.OwnedBy(from)) world_.Destroy(actor);
}

void Simulation::Apply(ConnectionId from, const command::WriteProperty& write) {
  // An honest write may cross the actor's destruction on the wire.
  if (!world_.Contains(write.actor)) return;
  const ActorType& type = world_.TypeOf(write.actor);
  const bool allowed = world_.OwnerOf(write.actor) == from &&
                       IndexOf(write.property) < type.properties.size() &&
                       type.Property(write.property).writer == Writer::kOwner &&
                       IsValid(type.Property(write.property), write.value);
  if (allowed) {
    world_.Write(write.actor, write.property, write.value);
  } else {
    ++refused_writes_;
  }
}

void Simulation::Apply(ConnectionId from, const command::RequestAbility& request) {
  const auto pawn = pawns_.find(from);
  abilities_.Judge(from, pawn == pawns_.end() ? ActorId{} : pawn->second, request);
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
