// Reads a game folder: every .toml file in it and below it, in the order of their paths.
#pragma once

#include <filesystem>

#include "common/game.h"
#include "common/result.h"

namespace throng {

inline constexpr size_t kMaxGameFiles = 1024;
inline constexpr int kMaxGameFolderDepth = 8;

// An error has one line for each problem.
Result<GameDefinition> LoadGame(const std::filesystem::path& folder);

}  // namespace throng
