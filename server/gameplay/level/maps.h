// Loads and unloads maps: each adds its terrain and spawns its actors, and takes what is left away again.
#pragma once

#include <span>
#include <vector>

#include "server/gameplay/level/spawn_points.h"
#include "server/gameplay/lifecycle.h"

namespace throng {

class Maps {
 public:
  Maps(World& world, std::span<const MapDefinition> definitions, Lifecycle& lifecycle, Bodies& bodies,
       SpawnPoints& spawn_points)
      : world_(world),
        definitions_(definitions),
        lifecycle_(lifecycle),
        bodies_(bodies),
        spawn_points_(spawn_points),
        maps_(definitions.size()) {}

  // Returns its actors. A map that cannot spawn them all is unloaded again.
  Result<std::vector<ActorId>> Load(MapId id);
  Result<> Unload(MapId id);
  bool IsLoaded(MapId id) const { return maps_[IndexOf(id)].stage == Stage::kLoaded; }

 private:
  // The hooks of a map's actors run while it changes.
  enum class Stage : uint8_t { kUnloaded, kChanging, kLoaded };

  struct Map {
    Stage stage = Stage::kUnloaded;
    std::vector<ActorId> actors;
  };

  Result<> BeginChange(MapId id, Stage from);
  void Clear(MapId id);
  void SetLoaded(const MapDefinition& definition, bool is_loaded);

  World& world_;
  std::span<const MapDefinition> definitions_;
  Lifecycle& lifecycle_;
  Bodies& bodies_;
  SpawnPoints& spawn_points_;
  std::vector<Map> maps_;
};

}  // namespace throng
