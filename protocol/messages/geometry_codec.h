// A game's geometry as the compressed bytes that clients download and may keep, and that recordings hold.
#pragma once

#include <string>
#include <string_view>

#include "common/base/result.h"
#include "protocol/sealing/keys.h"

namespace throng {

struct GameDefinition;

// Empty for a game that has none.
std::string PackGeometry(const GameDefinition& game);
// Gives the game this geometry in place of its own.
Result<> UnpackGeometry(std::string_view bytes, GameDefinition& game);
Key HashOfGeometry(std::string_view bytes);

}  // namespace throng
