// All of a game folder: the definition that clients get, and what stays on the server.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common/game/game_definition.h"
#include "common/values/edit.h"
#include "server/content/collider_path.h"

namespace throng {

struct SpawnOrder {
  TypeId type{};  // the first of its name
  Pose pose;
  Record values;  // by property; a component's are a record under its name
  PlayerId owner;
  ColliderPath path;

  bool operator==(const SpawnOrder&) const = default;
};

enum class MapId : uint16_t {};

struct SpawnPoint {
  Pose pose;
  int32_t radius = 0;

  bool operator==(const SpawnPoint&) const = default;
};

struct MapDefinition {
  std::string name;
  std::vector<SpawnOrder> actors;
  std::optional<size_t> geometry;  // its place in the definition
  std::vector<SpawnPoint> spawns;

  bool operator==(const MapDefinition&) const = default;
};

// The text of each Lua file, by its path in the game folder.
using ScriptSources = std::map<std::string, std::string>;

// Paths in the game folder, or empty.
struct TypeScripts {
  std::string own;
  std::vector<std::string> components;

  bool operator==(const TypeScripts&) const = default;
};

// A box that stands on the actor's position or, with a radius, a sphere around it.
struct TriggerShape {
  Vec3 size;
  int32_t radius = 0;
  std::vector<std::string> types;  // that it notices; if none, all that have a Movement

  bool operator==(const TriggerShape&) const = default;
};

// What a type is to the level. Clients need none of it.
struct TypeTraits {
  std::optional<TriggerShape> trigger;
  bool is_solid = false;
  bool can_fly = false;  // as its owner claims

  bool operator==(const TypeTraits&) const = default;
};

struct GameContent {
  GameDefinition definition;
  std::vector<MapDefinition> maps;
  std::vector<MapId> startup_maps;
  int max_rewind_frames = 0;
  Duration grace{};  // for which a player with no connection is kept
  std::vector<ValueType> settings;
  std::string game_script;
  std::vector<TypeScripts> type_scripts;     // by TypeId, or empty if there are none
  std::vector<std::string> ability_scripts;  // by AbilityId, likewise
  ScriptSources sources;
  std::vector<TypeTraits> type_traits;  // by TypeId, or empty
  std::optional<int32_t> fall_height;   // at which an actor has fallen out of the world

  const TypeTraits& TraitsOf(TypeId type) const {
    static const TypeTraits none;
    return IndexOf(type) < type_traits.size() ? type_traits[IndexOf(type)] : none;
  }
  bool operator==(const GameContent&) const = default;
};

// The types that share the name of `first`: one for each choice of its components.
std::span<const ActorType> VariantsOf(const GameDefinition& game, TypeId first);

// From the names of component types, by component. Those left out keep their defaults.
Result<TypeId> FindVariant(const GameDefinition& game, TypeId first, const Record& choices);

Result<std::vector<std::pair<PropertyId, Edit>>> ResolveValues(const ActorType& type, const Record& values);

// An [x, y, z] in metres.
Result<Vec3> ToPosition(const Value& value);

}  // namespace throng
