// Small games that a test writes out in full.
#pragma once

#include <string>

#include "common/base/text.h"
#include "tests/support/catch.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/stage.h"

namespace throng {

using Lines = std::vector<std::string>;

// `toml` follows [Types.Player]. Each script is the body of its file, whose table is T, from line 1 on.
inline GameFiles SmallGame(const std::string& toml, const GameFiles& scripts = {}) {
  GameFiles files{{"game.lua", ""}, {"player.lua", ""}};
  for (const auto& [name, body] : scripts) files[name] = body;
  for (auto& [name, body] : files) body = "local T = {} " + body + "\nreturn T";
  files["game.toml"] =
      "[Game]\nPawn = 'Player'\nScript = 'game.lua'\n[Types.Player]\nScript = 'player.lua'\n" + toml;
  return files;
}

inline GameFiles WithGameKey(GameFiles files, const std::string& line) {
  files["game.toml"] = ReplaceAll(files["game.toml"], "[Game]\n", "[Game]\n" + line + "\n");
  return files;
}

// With this in the game's script, Order runs that script's function of the given name.
inline std::string TakesOrders() {
  return "function T:OnMessage(name) self[name](self, table.unpack(Throng.GetClients())) end ";
}

inline void Order(Stage& stage, const std::string& name, Duration wait = 1s) {
  REQUIRE(stage.GetServer().SendMessage({name}));
  stage.Run(wait);
}

// What this logs as the game's start hook.
inline std::string RunLua(const std::string& body, const std::string& toml = "",
                          const HarnessOptions& options = {}) {
  return Stage(SmallGame(toml, {{"game.lua", "function T:OnStart() " + body + "\nend"}}), options).log;
}

inline std::string StartError(const GameFiles& files) {
  const Result<GameContent> game = LoadGameOf(files);
  return game ? ErrorOf(Server(*game, {}, {}).Start()) : ErrorOf(game);
}

}  // namespace throng
