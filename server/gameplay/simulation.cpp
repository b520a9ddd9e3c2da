#include "server/gameplay/simulation.h"

#include "common/base/overloaded.h"

namespace throng {

Simulation::Simulation(World& world, const GameContent& content, uint64_t seed, WorkerPool& workers)
    : world_(world),
      bodies_(world, content, workers),
      spawn_points_(world, seed),
      history_(world, content.max_rewind_frames),
      rays_(world, bodies_, history_, content),
      attacks_(world, bodies_, history_, rays_, abilities_.Components(), hooks_, workers),
      maps_(world, content.maps, lifecycle_, bodies_, spawn_points_),
      triggers_(world, content, hooks_, workers),
      solid_bodies_(world, bodies_, content, workers) {
  lifecycle_.on_spawn = [this](ActorId actor, const SpawnOrder& order) {
    Result<> added = platforms_.Add(actor, order.path);
    if (added) triggers_.Add(actor);
    if (added) projectiles_.Add(actor);
    return added;
  };
  lifecycle_.on_ending = std::bind_front(&Triggers::Remove, &triggers_);
  lifecycle_.on_destroy = std::bind_front(&Platforms::Remove, &platforms_);
  abilities_.launch_projectile = std::bind_front(&Projectiles::Launch, &projectiles_);
}

void Simulation::Step(CommandBatch& batch) {
  has_stepped_ = true;
  platforms_.Step();
  for (Command& command : batch.commands) Take(command);
  bodies_.Queue(batch.moves);
  batch.commands.clear();
  batch.moves.clear();
  writes_.ApplyDue();
  if (RunsTick(world_.Now())) abilities_.Components().Tick();
  abilities_.ServeDue();
  UpdateNavigation();
  path_followers_.Step();
  bodies_.Step(montage_steps_);
  FollowSteps();
  if (bodies_.AreAnyBehind()) {
    abilities_.ServeDue();
    bodies_.CatchUp(montage_steps_);
    FollowSteps();
  }
  solid_bodies_.Step();
  projectiles_.Step();
  triggers_.Step();
  FollowFalls();
  platforms_.ReportArrivals();
  path_followers_.ReportEnds();
  if (RunsTick(world_.Now())) Tick();
  abilities_.RunTasks();
}

PublishedFrame Simulation::Publish() {
  players_.Publish();
  abilities_.Components().SendToOwners();
  bodies_.Publish();
  PublishedFrame frame = world_.Publish();
  history_.Remember(frame.state);
  return frame;
}

void Simulation::FollowSteps() {
  attacks_.Sweep(montage_steps_);
  abilities_.Follow(montage_steps_);
  attacks_.Land();
  montage_steps_.clear();
}

// One that its hook leaves down there starts again if it is a pawn, and otherwise is destroyed.
void Simulation::FollowFalls() {
  std::set<ActorId>& fallen = bodies_.Fallen();
  if (fallen.empty()) return;
  for (const ScriptBudget budget(hooks_.scheduler, Work::kFalls); !fallen.empty() && budget.IsLeft();) {
    const ActorId actor = fallen.extract(fallen.begin()).value();
    const auto is_down = [&] { return world_.Contains(actor) && bodies_.HasFallen(actor); };
    if (is_down()) hooks_.fall(actor);
    if (is_down())
      bodies_.IsPawn(actor) ? Teleport(actor, spawn_points_.Pick(world_.TypeIdOf(actor)))
                            : lifecycle_.Destroy(actor);
  }
}

void Simulation::UpdateNavigation() {
  navigation_.Update(world_.GetTerrain(), platforms_.Changes());
  if (!has_stepped_) navigation_.TakeOver();
}

void Simulation::Move(ActorId actor, const Pose& pose) {
  if (pose.position != world_.PoseOf(actor).position) std::ignore = bodies_.Attach(actor, {});
  world_.MoveSmoothly(actor, pose);
  bodies_.NoteMove(actor);
  platforms_.NoteMove(actor);
}

void Simulation::Teleport(ActorId actor, const Pose& pose) {
  std::ignore = bodies_.Attach(actor, {});
  const bool turns = pose.yaw != world_.PoseOf(actor).yaw;
  world_.Teleport(actor, pose);
  bodies_.NoteTeleport(actor, turns);
  platforms_.NoteMove(actor);
  path_followers_.NoteTeleport(actor);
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
                 [&](RpcCall& call) {
                   bodies_.NoteCall(players_.PawnOf(from));
                   calls_.Receive(from, std::move(call));
                 },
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
