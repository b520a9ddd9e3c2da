// Reads one [Types.Name] table of a game file.
#pragma once

#include <span>
#include <string>

#include "common/game.h"
#include "server/config/table_reader.h"

namespace throng {

ActorType ReadActorType(TableReader& table, std::span<const std::string> ability_names,
                        std::span<const std::string> group_names);

// A time given in seconds, as a whole number of ticks and never less than was asked for.
int32_t ReadTicks(TableReader& table, std::string_view key);

}  // namespace throng
