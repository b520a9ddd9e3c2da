// Reads the places and shapes of a game file: poses, bounds, and the geometry of maps and colliders.
#pragma once

#include <optional>

#include "common/collision/terrain.h"
#include "server/config/game_files/geometry_files.h"
#include "server/config/toml/table_reader.h"

namespace throng {

// From Position and Yaw.
Pose ReadPose(TableReader& table);
Bounds ReadBounds(TableReader& game);
Vec3 ReadSize(TableReader& table);
// Nothing for a table without any. It leaves the table's other keys to its caller.
std::optional<Geometry> ReadGeometry(TableReader& table, const std::string& name, bool is_map,
                                     GeometryFiles& files);

}  // namespace throng
