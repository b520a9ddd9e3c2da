// Reads one [Types.Name] table of a game file.
#pragma once

#include <span>
#include <string>

#include "server/config/game_files/ability_reader.h"
#include "server/config/game_files/geometry_files.h"
#include "server/config/game_files/member_reader.h"

namespace throng {

// What a type can refer to.
struct TypeContext {
  AbilityReader& abilities;
  std::span<const std::string> group_names;
  std::span<const std::string> component_names;
  std::span<const Members> components;
  const ScriptFiles& scripts;
  TagRegistry& tags;
  GeometryFiles& geometry_files;
};

// Adds the type to the game: once for each choice of its components.
void ReadActorType(TableReader& table, const TypeContext& context, GameContent& game);

}  // namespace throng
