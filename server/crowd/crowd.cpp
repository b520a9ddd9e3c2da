#include "server/crowd/crowd.h"

#include <cassert>

#include "common/game/game_definition.h"
#include "server/crowd/plaza.h"
#include "server/crowd/trace_replay.h"

namespace throng {

Result<std::unique_ptr<Workload>> MakeWorkload(size_t actors, const std::filesystem::path& trace,
                                               uint64_t seed) {
  if (trace.empty()) return {std::make_unique<Plaza>(actors, seed)};
  Result<Trace> recording = ReadTrace(trace);
  if (!recording) return recording.GetError();
  const size_t count = actors > 0 ? actors : recording->size();
  return {std::make_unique<TraceReplay>(std::move(*recording), count, seed)};
}

void Crowd::Spawn(size_t count) {
  for (; count > 0; --count) {
    const std::optional<ActorId> actor = world_.Spawn(world_.Game().pawn_type, {});
    if (!actor) return;
    Enlist(*actor);
  }
}

void Crowd::Enlist(ActorId actor) {
  assert(Vacancies() > 0);
  world_.SetPose(actor, PoseOfVacancy(0));
  actors_.push_back(actor);
}

void Crowd::Step() {
  workload_->Step();
  const std::span<const Pose> poses = workload_->Poses();
  for (size_t i = 0; i < actors_.size(); ++i) {
    if (world_.Contains(actors_[i])) world_.SetPose(actors_[i], poses[i]);
  }
}

}  // namespace throng
