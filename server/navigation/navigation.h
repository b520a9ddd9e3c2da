// The navmeshes of a world, one for each size of walker. Once the game runs, another thread builds them. The
// frame on which a new one takes over is an input of the run, so a replay finds the same paths.
#pragma once

#include <future>
#include <thread>

#include "common/game/game_definition.h"
#include "server/navigation/nav_mesh_builder.h"

namespace throng {

class Navigation {
 public:
  explicit Navigation(const GameDefinition& game);

  // A game that asks for no path pays for no navmesh.
  void Enable() { is_enabled_ = true; }
  // `changes` is any number that changes when the terrain does. It begins a build, if one is due and none is
  // running.
  void Update(const Terrain& terrain, uint64_t changes);

  bool IsBuilding() const { return next_.valid(); }
  bool HasFinished() const {
    return IsBuilding() && next_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }
  // It waits for the build, if there is one.
  void TakeOver();

  // Both count builds: those that have taken over, and the one that will have all that Update was told.
  uint64_t Current() const { return current_; }
  uint64_t Latest() const { return current_ + (IsBuilding() ? 1 : 0) + (is_stale_ ? 1 : 0); }

  // An error says why there is no navmesh. It may pass, before the first.
  Result<PathSearch> Find(TypeId type, Vec3 from, Vec3 to);
  Result<> Check() const;

 private:
  using Meshes = std::vector<Result<std::unique_ptr<NavMesh>>>;

  std::vector<NavMeshBuilder> builders_;  // the other thread's, while it runs
  std::vector<size_t> size_of_type_;
  Meshes meshes_;
  bool is_enabled_ = false;
  bool is_stale_ = true;
  std::pair<MapMask, uint64_t> seen_;
  uint64_t current_ = 0;
  std::future<Meshes> next_;
  std::jthread thread_;
};

}  // namespace throng
