// The running settings, and how a saved file changes them: wholly or not at all.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/base/file_watch.h"
#include "server/config/settings/settings_loader.h"

namespace throng {

// Lines for the log.
struct ReloadReport {
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  std::vector<std::string> errors;
};

class LiveSettings {
 public:
  static Result<LiveSettings> Start(SettingSources sources);

  const Settings& Current() const { return running_; }

  // Once the game is loaded: checks what was given for its own settings, which are live from then on.
  Result<> Declare(std::vector<ValueType> game_settings);
  const std::vector<Value>& GameValues() const { return game_values_; }

  // As ListSettings, with the game's.
  Record List() const;

  // Reloads if the file has been saved. Call it every FileWatch::kPollInterval.
  ReloadReport Poll(Instant now);

  // Has Poll reload the file, changed or not, as soon as it has settled.
  ReloadReport Reload();

 private:
  LiveSettings(SettingSources sources, std::unique_ptr<FileWatch> watch, const LoadedSettings& loaded)
      : sources_(std::move(sources)),
        watch_(std::move(watch)),
        last_loaded_(loaded),
        running_(loaded.effective) {}

  ReloadReport Apply(const Result<std::string>& text);
  ReloadReport Adopt(const LoadedSettings& loaded);
  void AdoptForGame(const LoadedSettings& loaded, const std::vector<Value>& values, ReloadReport& report);

  SettingSources sources_;
  std::unique_ptr<FileWatch> watch_;  // null without a file
  LoadedSettings last_loaded_;
  Settings running_;
  std::vector<ValueType> game_settings_;
  std::vector<Value> game_values_;
};

}  // namespace throng
