// Moves actors of a world as a workload says.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "common/base/result.h"
#include "server/crowd/workload.h"
#include "server/world/world.h"

namespace throng {

// The plaza or, given a file, that recording. A recording for 0 actors has one for each person in it.
Result<std::unique_ptr<Workload>> MakeWorkload(size_t actors, const std::filesystem::path& trace,
                                               uint64_t seed);

class Crowd {
 public:
  Crowd(World& world, std::unique_ptr<Workload> workload) : world_(world), workload_(std::move(workload)) {}

  // How many of the workload's parts have no actor yet.
  size_t Vacancies() const { return workload_->Poses().size() - actors_.size(); }

  const Pose& PoseOfVacancy(size_t index) const { return workload_->Poses()[actors_.size() + index]; }

  // Fills vacancies: with new server-owned actors of the pawn's type, or with an actor that exists.
  void Spawn(size_t count);
  void Enlist(ActorId actor);

  void Step();

  const std::vector<ActorId>& Actors() const { return actors_; }

 private:
  World& world_;
  std::unique_ptr<Workload> workload_;
  std::vector<ActorId> actors_;
};

}  // namespace throng
