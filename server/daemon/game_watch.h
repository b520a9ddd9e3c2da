// Hands the server the game's scripts and numbers when they are saved.
#pragma once

#include "server/config/game_files/live_game.h"
#include "server/server.h"

namespace throng {

class GameWatch {
 public:
  // The game is the server's as it was loaded, and must outlive this.
  GameWatch(const std::filesystem::path& folder, const GameTexts& texts, const GameContent& game,
            Server& server)
      : scripts_(folder, ReadScripts, texts.scripts),
        documents_(folder, ReadDocuments, texts.documents),
        live_(folder, texts, game),
        server_(server) {}

  // Every FolderWatch::kPollInterval.
  void Poll();

 private:
  void Tune(const Result<FileTexts>& documents);

  FolderWatch scripts_;
  FolderWatch documents_;
  LiveGame live_;
  Server& server_;
  std::optional<FileTexts> refused_;  // the last save of the TOML
};

}  // namespace throng
