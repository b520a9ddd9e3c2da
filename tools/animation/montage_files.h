// The files in which the editor finds montages. It reads them anew for each request, since others edit them
// too.
#pragma once

#include <filesystem>

#include "common/values/json.h"
#include "server/config/game_files/game_folder.h"
#include "server/config/toml/document.h"

namespace throng {

class MontageFiles {
 public:
  // A game folder, or one file, which is then checked with any game that it is part of.
  explicit MontageFiles(const std::filesystem::path& path);

  // What the page shows of a montage. An empty name is the first.
  Result<Json> Describe(const std::string& name) const;

  // The request has the montage's `name`, the `version` of its file, and the wanted `timeline`. The result is
  // as Describe's would then be. An error that may pass is that the file has changed.
  Result<Json> Change(const Json& request, bool saves) const;

 private:
  struct Found {
    std::string file;
    Node table;
  };

  Result<GameTexts> Read() const;
  Result<GameDefinition> Load(const GameTexts& texts) const;
  Result<Json> Describe(const GameTexts& texts, const std::string& name) const;
  std::vector<Found> ListMontages(const GameTexts& texts) const;

  std::filesystem::path folder_;
  std::string only_file_;  // in that folder
  bool is_game_ = false;
};

}  // namespace throng
