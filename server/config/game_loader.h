// Reads a game folder: every .toml and .lua file in it and below it, in the order of their paths.
#pragma once

#include <filesystem>

#include "server/gameplay/content.h"

namespace throng {

inline constexpr size_t kMaxDeclaredTypes = 256;

// An error has one line for each problem.
Result<GameContent> LoadGame(const std::filesystem::path& folder);

}  // namespace throng
