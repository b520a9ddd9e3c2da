// A game's shape is all of its definition but the numbers that can be tuned while it runs.
#pragma once

#include <optional>
#include <string>

#include "common/game/game_definition.h"

namespace throng {

// The first table that differs in more than those numbers, such as "Types.Player". Geometry is not compared.
std::optional<std::string> FindChangeOfShape(const GameDefinition& running, const GameDefinition& tuned);

}  // namespace throng
