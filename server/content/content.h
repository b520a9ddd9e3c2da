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

namespace throng {

struct SpawnOrder {
  TypeId type{};  // the first of its name
  Pose pose;
  Record values;  // by property; a component's are a record under its name
  PlayerId owner;

  bool operator==(const SpawnOrder&) const = default;
};

enum class MapId : uint16_t {};

struct MapDefinition {
  std::string name;
  std::vector<SpawnOrder> actors;
  std::optional<size_t> geometry;  // its place in the definition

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
