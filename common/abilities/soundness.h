// Checks the ability system's part of a game definition, which a client has only the server's word for.
#pragma once

#include "common/game.h"

namespace throng {

// Also fills in the tags' lineages.
Result<> CheckAbilitySystem(GameDefinition& game);

bool IsSound(const AbilityKit& kit, const GameDefinition& game);

}  // namespace throng
