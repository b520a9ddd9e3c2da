// Loads and unloads maps: each spawns its actors, and takes those that are left away again.
#pragma once

#include <span>
#include <vector>

#include "server/gameplay/lifecycle.h"

namespace throng {

class Maps {
 public:
  Maps(std::span<const MapDefinition> definitions, Lifecycle& lifecycle)
      : definitions_(definitions), lifecycle_(lifecycle), maps_(definitions.size()) {}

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
  void Clear(Map& map);

  std::span<const MapDefinition> definitions_;
  Lifecycle& lifecycle_;
  std::vector<Map> maps_;
};

}  // namespace throng
