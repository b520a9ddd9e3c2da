// Reads one [Montages.Name] table of a game file, and the Montage key of an ability or an attack.
#pragma once

#include <optional>

#include "common/game/game_definition.h"
#include "server/config/game_files/tag_registry.h"

namespace throng {

MontageDefinition ReadMontage(TableReader& table, TagRegistry& tags);
// A montage's name, or a table that says how to play it. The game must have its montages.
std::optional<MontagePlay> ReadPlay(TableReader& holder, const GameDefinition& game);

}  // namespace throng
