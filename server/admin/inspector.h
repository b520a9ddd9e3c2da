// The inspector: the files of its page, and the bytes from which it draws its map.
#pragma once

#include <span>
#include <string>

#include "common/base/embedded_file.h"
#include "common/game/game_definition.h"
#include "server/frame/frame.h"

namespace throng {

// Made by the build.
std::span<const EmbeddedFile> InspectorFiles();

// For each actor its id, x and y in 4 bytes each, and 4 of flags: its level, and 4 if a client owns it. The
// levels are by slot, or empty for no one's view.
std::string InspectorMap(const Frame& frame, std::span<const Level> levels);

// Both give triangles, seen from above: three times x and y in 4 bytes each, and 4 bytes that are 1 for a
// wall. Of very many, they give the largest.
std::string InspectorLevel(const GameDefinition& game, const Frame& frame);
std::string InspectorColliders(const GameDefinition& game, const Frame& frame);

}  // namespace throng
