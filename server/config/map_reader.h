// Reads one [Maps.Name] table of a game file.
#pragma once

#include "server/config/table_reader.h"
#include "server/gameplay/content.h"

namespace throng {

// The game's types must be complete.
MapDefinition ReadMap(TableReader& table, const GameDefinition& game);

}  // namespace throng
