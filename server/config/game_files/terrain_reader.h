// Reads the places and shapes of a game file: poses, bounds, and a map's terrain.
#pragma once

#include <optional>

#include "common/collision/terrain.h"
#include "server/config/toml/table_reader.h"

namespace throng {

// From Position and Yaw.
Pose ReadPose(TableReader& table);
Bounds ReadBounds(TableReader& game);
// Nothing for a map without terrain. It leaves the table's other keys to its caller.
std::optional<MapGeometry> ReadMapGeometry(TableReader& map);

}  // namespace throng
