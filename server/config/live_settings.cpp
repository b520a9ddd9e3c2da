#include "server/config/live_settings.h"

#include <sstream>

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

}  // namespace

Result<LiveSettings> LiveSettings::Start(SettingSources sources) {
  auto watch = sources.file.empty() ? nullptr : std::make_unique<FileWatch>(sources.file, kMaxDocumentBytes);
  const Result<Node> document = watch ? Parse(watch->Read(), sources.file) : Node{};
  if (!document) return document.GetError();
  const Result<LoadedSettings> loaded = LoadSettings(sources, *document);
  if (!loaded) return loaded.GetError();
  return LiveSettings(std::move(sources), std::move(watch), *loaded);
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

ReloadReport LiveSettings::Adopt(const LoadedSettings& loaded) {
  ReloadReport report;
  for (const SettingDeclaration& setting : SettingDeclarations()) {
    const std::string key(setting.key);
    const auto override_of = loaded.overrides.find(setting.key);
    if (override_of != loaded.overrides.end() && setting.Differs(last_loaded_.from_file, loaded.from_file)) {
      report.warnings.push_back(key + " was edited, but " + override_of->second + " overrides it: it stays " +
                                setting.Show(running_));
    }
    if (!setting.Differs(running_, loaded.effective)) continue;
    const std::string change =
        key + " changed from " + setting.Show(running_) + " to " + setting.Show(loaded.effective);
    if (setting.live) {
      report.notes.push_back(change);
      setting.Copy(loaded.effective, running_);
    } else {
      report.warnings.push_back(change + ", which needs a restart");
    }
  }
  report.notes.insert(report.notes.begin(), "reloaded " + sources_.file +
                                                (report.notes.empty() ? ": no live setting changed" : ""));
  last_loaded_ = loaded;
  return report;
}

}  // namespace throng
