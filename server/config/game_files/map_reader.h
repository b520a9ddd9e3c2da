// Reads the actors and the spawn points of one [Maps.Name] table of a game file.
#pragma once

#include "server/config/toml/table_reader.h"
#include "server/content/content.h"

namespace throng {

// The game's types must be complete, and the table's terrain must have been read.
MapDefinition ReadMap(TableReader& table, const GameDefinition& game);

}  // namespace throng
