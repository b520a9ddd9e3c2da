// A running game's TOML files, and how saved ones change it: wholly or not at all.
#pragma once

#include <memory>

#include "server/config/game_files/game_folder.h"

namespace throng {

class LiveGame {
 public:
  // Of a game's definition as clients get it, without its geometry.
  static constexpr size_t kMaxTuningBytes = size_t{1} << 20;

  struct Change {
    std::vector<std::string> keys;
    std::shared_ptr<const GameDefinition> numbers;  // null if they are as they were
  };

  // The game must outlive it.
  LiveGame(std::filesystem::path folder, GameTexts texts, const GameContent& running)
      : folder_(std::move(folder)), texts_(std::move(texts)), running_(running) {}

  // An error has one line for each problem.
  Result<Change> Adopt(const FileTexts& documents);

 private:
  std::filesystem::path folder_;
  GameTexts texts_;  // whose numbers are running
  const GameContent& running_;
};

}  // namespace throng
