// Reads a game folder: every .toml and .lua file in it and below it, in the order of their paths.
#pragma once

#include <filesystem>

#include "server/config/game_files/game_folder.h"
#include "server/config/toml/table_reader.h"
#include "server/content/content.h"

namespace throng {

inline constexpr size_t kMaxDeclaredTypes = 256;
inline constexpr int kMaxTurnPerStep = 170;  // of root motion, in degrees

// An error has one line for each problem. The second form reads nothing, and only names the folder in errors.
Result<GameContent> LoadGame(const std::filesystem::path& folder);
Result<GameContent> LoadGame(const std::filesystem::path& folder, const GameTexts& texts,
                             std::span<const TagDefinition> running_tags = {});

// Loads a game only to hear what its readers ask for.
Result<> ListKeys(const GameTexts& texts, std::function<void(const KeyUse&)> on_key);

// Just the montages of a game folder or of one file, in a game of one type that has the default movement.
Result<GameDefinition> LoadMontages(const std::filesystem::path& path);
Result<GameDefinition> LoadMontages(const std::filesystem::path& folder, const GameTexts& texts);

}  // namespace throng
