// Reads the Movement table of an actor type.
#pragma once

#include "common/game/game_definition.h"
#include "server/config/game_files/tag_registry.h"

namespace throng {

// The type has its kit already. A tuning that names an attribute gets that attribute's starting value.
void ReadMovement(TableReader& table, const GameDefinition& game, TagRegistry& tags, ActorType& type);

}  // namespace throng
