#include "server/daemon/game_watch.h"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <sstream>

namespace throng {

void GameWatch::Poll() {
  std::optional<Result<FileTexts>> scripts = scripts_.Poll();
  if (scripts && *scripts) server_.ReloadScripts(std::move(**scripts));
  if (scripts && !*scripts) spdlog::error("keeping the running scripts: {}", scripts->GetError().message);
  const std::optional<Result<FileTexts>> documents = documents_.Poll();
  if (documents) return Tune(*documents);
  // It may have lacked only a script.
  if (scripts && refused_) Tune(FileTexts(*refused_));
}

void GameWatch::Tune(const Result<FileTexts>& documents) {
  constexpr size_t kMaxListedKeys = 20;
  const Result<LiveGame::Change> change = documents ? live_.Adopt(*documents) : documents.GetError();
  refused_ = documents && !change ? std::optional(*documents) : std::nullopt;
  if (!change) {
    std::istringstream lines(change.GetError().message);
    for (std::string line; std::getline(lines, line);) spdlog::error("keeping the running game: {}", line);
    return;
  }
  if (!change->numbers) return spdlog::info("reloaded the game's TOML: nothing in it has changed");
  const std::span keys(change->keys);
  spdlog::info("tuning the game: {}{}", fmt::join(keys.first(std::min(keys.size(), kMaxListedKeys)), ", "),
               keys.size() > kMaxListedKeys ? " and more" : "");
  server_.Tune(change->numbers);
}

}  // namespace throng
