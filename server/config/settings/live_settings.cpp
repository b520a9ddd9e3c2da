#include "server/config/settings/live_settings.h"

#include <algorithm>
#include <sstream>

#include "common/base/text.h"

namespace throng {
namespace {

Result<Node> Parse(const Result<std::string>& text, const std::string& file) {
  if (!text) return text.GetError();
  return ParseDocument(*text, file);
}

ReloadReport Refusal(const Error& error) {
  ReloadReport report;
  std::istringstream lines(error.message);
  for (std::string line; std::getline(lines, line);)
    report.errors.push_back("keeping the running settings: " + line);
  return report;
}

// The last of what was given for one of the game's settings, in the file or else outside it.
const GivenSetting* FindGiven(const LoadedSettings& loaded, const std::string& name, bool in_file) {
  const auto found =
      std::find_if(loaded.for_game.rbegin(), loaded.for_game.rend(), [&](const GivenSetting& given) {
        return Fold(given.name) == Fold(name) && (given.source == GivenSetting::Source::kFile) == in_file;
      });
  return found == loaded.for_game.rend() ? nullptr : &*found;
}

std::string Shadowed(const std::string& key, const std::string& origin, const std::string& value) {
  return key + " was edited, but " + origin + " overrides it: it stays " + value;
}

}  // namespace

Result<LiveSettings> LiveSettings::Start(SettingSources sources) {
  auto watch = sources.file.empty() ? nullptr : std::make_unique<FileWatch>(sources.file, kMaxSettingsBytes);
  const Result<Node> document = watch ? Parse(watch->Read(), sources.file) : Node{};
  if (!document) return document.GetError();
  const Result<LoadedSettings> loaded = LoadSettings(sources, *document);
  if (!loaded) return loaded.GetError();
  return LiveSettings(std::move(sources), std::move(watch), *loaded);
}

Result<> LiveSettings::Declare(std::vector<ValueType> game_settings) {
  Result<std::vector<Value>> values = ResolveGameSettings(game_settings, last_loaded_.for_game);
  if (!values) return values.GetError();
  game_settings_ = std::move(game_settings);
  game_values_ = std::move(*values);
  return {};
}

Record LiveSettings::List() const {
  Record all = ListSettings(running_);
  for (size_t i = 0; i < game_values_.size(); ++i)
    all.push_back({KeyOfGameSetting(game_settings_[i].name), game_values_[i]});
  return all;
}

ReloadReport LiveSettings::Poll(Instant now) {
  const std::optional<Result<std::string>> text = watch_ ? watch_->Poll(now) : std::nullopt;
  return text ? Apply(*text) : ReloadReport{};
}

ReloadReport LiveSettings::Reload() {
  if (!watch_) return {.warnings = {"nothing to reload: the server was started without --config"}};
  watch_->Forget();
  return {};
}

ReloadReport LiveSettings::Apply(const Result<std::string>& text) {
  std::error_code unreachable;
  if (!text && !std::filesystem::exists(sources_.file, unreachable)) {
    return {.warnings = {"keeping the running settings: " + sources_.file + " is missing"}};
  }
  const Result<Node> document = Parse(text, sources_.file);
  if (!document) return Refusal(document.GetError());
  if (document->children.empty())
    return {.warnings = {"keeping the running settings: " + sources_.file + " is empty"}};
  const Result<LoadedSettings> loaded = LoadSettings(sources_, *document);
  return loaded ? Adopt(*loaded) : Refusal(loaded.GetError());
}

void LiveSettings::AdoptForGame(const LoadedSettings& loaded, const std::vector<Value>& values,
                                ReloadReport& report) {
  for (size_t i = 0; i < values.size(); ++i) {
    const std::string& name = game_settings_[i].name;
    const auto written_in = [&](const LoadedSettings& version) {
      const GivenSetting* given = FindGiven(version, name, true);
      return given != nullptr ? std::optional(given->value.value) : std::nullopt;
    };
    const GivenSetting* shadow = FindGiven(loaded, name, false);
    if (shadow != nullptr && written_in(loaded) != written_in(last_loaded_))
      report.warnings.push_back(Shadowed(KeyOfGameSetting(name), shadow->origin, ShowSetting(values[i])));
    if (values[i] == game_values_[i]) continue;
    report.notes.push_back(KeyOfGameSetting(name) + " changed from " + ShowSetting(game_values_[i]) + " to " +
                           ShowSetting(values[i]));
  }
  game_values_ = values;
}

ReloadReport LiveSettings::Adopt(const LoadedSettings& loaded) {
  const Result<std::vector<Value>> game_values =
      running_.IsEdge() ? game_values_ : ResolveGameSettings(game_settings_, loaded.for_game);
  if (!game_values) return Refusal(game_values.GetError());
  ReloadReport report;
  AdoptForGame(loaded, *game_values, report);
  for (const SettingDeclaration& setting : SettingDeclarations()) {
    const std::string key(setting.key);
    const auto override_of = loaded.overrides.find(setting.key);
    if (override_of != loaded.overrides.end() && setting.Differs(last_loaded_.from_file, loaded.from_file)) {
      report.warnings.push_back(Shadowed(key, override_of->second, setting.Show(running_)));
    }
    if (!setting.Differs(running_, loaded.effective)) continue;
    const std::string change =
        key + " changed from " + setting.Show(running_) + " to " + setting.Show(loaded.effective);
    if (running_.IsEdge() && key.starts_with("PlayerClient.")) {
      report.warnings.push_back(change + ", but an edge takes that from its world");
      setting.Copy(loaded.effective, running_);
    } else if (setting.live) {
      report.notes.push_back(change);
      setting.Copy(loaded.effective, running_);
    } else {
      report.warnings.push_back(change + ", which needs a restart");
    }
  }
  if (loaded.effective.services != running_.services)
    report.warnings.push_back(std::string(kServicesTable) + " changed, which needs a restart");
  report.notes.insert(report.notes.begin(), "reloaded " + sources_.file +
                                                (report.notes.empty() ? ": no live setting changed" : ""));
  last_loaded_ = loaded;
  return report;
}

}  // namespace throng
