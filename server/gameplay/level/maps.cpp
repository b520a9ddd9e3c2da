#include "server/gameplay/level/maps.h"

#include <utility>

namespace throng {

Result<std::vector<ActorId>> Maps::Load(MapId id) {
  if (const Result<> begun = BeginChange(id, Stage::kUnloaded); !begun) return begun.GetError();
  const MapDefinition& definition = definitions_[IndexOf(id)];
  Map& map = maps_[IndexOf(id)];
  SetLoaded(definition, true);
  for (const SpawnOrder& order : definition.actors) {
    const Result<ActorId> actor = lifecycle_.Spawn(order);
    if (!actor) {
      const std::string which = std::to_string(map.actors.size() + 1);
      Clear(id);
      return Error{"actor " + which + " of the map " + definition.name + ": " + actor.GetError().message};
    }
    map.actors.push_back(*actor);
  }
  map.stage = Stage::kLoaded;
  return map.actors;
}

Result<> Maps::Unload(MapId id) {
  Result<> begun = BeginChange(id, Stage::kLoaded);
  if (begun) Clear(id);
  return begun;
}

Result<> Maps::BeginChange(MapId id, Stage from) {
  Stage& stage = maps_[IndexOf(id)].stage;
  const std::string subject = "the map " + definitions_[IndexOf(id)].name;
  if (stage == Stage::kChanging) return Error{subject + " is loading or unloading"};
  if (stage != from)
    return Error{subject + (stage == Stage::kLoaded ? " is already loaded" : " is not loaded")};
  stage = Stage::kChanging;
  return {};
}

void Maps::Clear(MapId id) {
  Map& map = maps_[IndexOf(id)];
  for (const ActorId actor : std::exchange(map.actors, {}))
    lifecycle_.Destroy(actor, EndReason::kMapUnloaded);
  SetLoaded(definitions_[IndexOf(id)], false);
  map.stage = Stage::kUnloaded;
}

void Maps::SetLoaded(const MapDefinition& definition, bool is_loaded) {
  spawn_points_.SetOpen(definition.spawns, is_loaded);
  if (!definition.geometry) return;
  const MapMask bit = MapMask{1} << *definition.geometry;
  world_.SetLoadedMaps(is_loaded ? world_.GetLoadedMaps() | bit : world_.GetLoadedMaps() & ~bit);
  bodies_.WakeWithin(world_.Game().map_geometries[*definition.geometry].extent);
}

}  // namespace throng
