// Reads the keys of an actor type that make it part of a level: Collider, Trigger, Solid and Projectile.
#pragma once

#include "server/config/game_files/type_reader.h"

namespace throng {

// The type has its movement already. A collider's geometry goes into the game.
TypeTraits ReadTraits(TableReader& table, const TypeContext& context, ActorType& type, GameDefinition& game);

}  // namespace throng
