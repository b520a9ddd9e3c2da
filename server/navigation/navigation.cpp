#include "server/navigation/navigation.h"

#include <pthread.h>

#include "common/collision/colliders.h"

namespace throng {

// A type without a movement has the paths of the first that has one.
Navigation::Navigation(const GameDefinition& game) : size_of_type_(game.types.size()) {
  std::vector<WalkerSize> sizes;
  for (size_t i = 0; i < game.types.size(); ++i) {
    const std::optional<MovementTuning>& movement = game.types[i].movement;
    if (!movement) continue;
    size_of_type_[i] = std::ranges::find(sizes, WalkerSize(*movement)) - sizes.begin();
    if (size_of_type_[i] == sizes.size()) sizes.emplace_back(*movement);
  }
  if (sizes.empty()) sizes.emplace_back(MovementTuning{});
  for (const WalkerSize& size : sizes) builders_.emplace_back(size);
}

// A collider that is under way is left out.
void Navigation::Update(const Terrain& terrain, uint64_t changes) {
  is_stale_ |= std::exchange(seen_, {terrain.loaded, changes}) != std::pair(terrain.loaded, changes);
  if (!is_enabled_ || IsBuilding() || !std::exchange(is_stale_, false)) return;
  NavScene scene{terrain.WithoutColliders()};
  if (terrain.colliders != nullptr) {
    for (const auto& [actor, entry] : terrain.colliders->All()) {
      if (entry.collider.is_on && !entry.collider.IsMovingAt(terrain.clock))
        scene.colliders.push_back({entry.geometry, entry.collider.PoseAt(terrain.clock)});
    }
  }
  std::packaged_task<Meshes(std::stop_token)> build(
      [this, scene = std::move(scene)](const std::stop_token& stop) {
        pthread_setname_np(pthread_self(), "navmesh");
        Meshes meshes;
        for (NavMeshBuilder& builder : builders_) meshes.push_back(builder.Build(scene, stop));
        return meshes;
      });
  next_ = build.get_future();
  thread_ = std::jthread(std::move(build));
}

void Navigation::TakeOver() {
  if (!IsBuilding()) return;
  meshes_ = next_.get();
  ++current_;
}

Result<PathSearch> Navigation::Find(TypeId type, Vec3 from, Vec3 to) {
  if (meshes_.empty()) return Error{"the navmesh is still being built", true};
  Result<std::unique_ptr<NavMesh>>& mesh = meshes_[size_of_type_[IndexOf(type)]];
  if (!mesh) return mesh.GetError();
  return (*mesh)->Find(from, to);
}

Result<> Navigation::Check() const {
  const auto failed = std::ranges::find_if(meshes_, [](const auto& mesh) { return !mesh; });
  return failed != meshes_.end() ? failed->GetError() : Result<>{};
}

}  // namespace throng
