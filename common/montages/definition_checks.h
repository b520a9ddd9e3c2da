// Checks the montages and attacks of a game definition, which a client has only the server's word for.
#pragma once

#include "common/game/game_definition.h"

namespace throng {

// Also notes which montages lift.
Result<> CheckMontages(GameDefinition& game);

}  // namespace throng
