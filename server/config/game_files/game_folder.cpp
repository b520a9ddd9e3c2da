#include "server/config/game_files/game_folder.h"

#include <algorithm>
#include <utility>

#include "common/base/text.h"
#include "server/base/text_file.h"
#include "server/config/toml/document.h"

namespace throng {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFolderEntries = 100'000;

}  // namespace

// Hidden entries are editors' lock files, macOS's resource forks and Kubernetes' own copies of a ConfigMap.
Result<std::vector<fs::path>> ListGameFiles(const fs::path& folder, const std::string& extension) {
  const auto refuse = [&](const std::string& cause) {
    return Error{folder.string() + ": cannot read the game folder (Game.Path): " + cause};
  };
  std::vector<fs::path> files;
  std::error_code error;
  size_t entries = 0;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink, error),
       end;
       !error && entry != end; entry.increment(error)) {
    if (++entries > kMaxFolderEntries)
      return refuse("it has more than " + std::to_string(kMaxFolderEntries) + " entries");
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry.depth() > kMaxGameFolderDepth) {
      return refuse("its folders nest more than " + std::to_string(kMaxGameFolderDepth) + " deep");
    } else if (Fold(entry->path().extension().string()) == extension) {
      files.push_back(entry->path());
    }
  }
  if (error) return refuse(error.message());
  if (files.size() > kMaxGameFiles)
    return refuse("it has more than " + std::to_string(kMaxGameFiles) + " " + extension + " files");
  std::ranges::sort(files);
  return files;
}

namespace {

Result<FileTexts> ReadAll(const fs::path& folder, const std::string& extension, const std::string& kind,
                          size_t max_bytes_of_each, size_t max_bytes) {
  const Result<std::vector<fs::path>> files = ListGameFiles(folder, extension);
  if (!files) return files.GetError();
  FileTexts texts;
  size_t bytes = 0;
  for (const fs::path& file : *files) {
    Result<std::string> text = ReadTextFile(file, max_bytes_of_each);
    if (!text) return text.GetError();
    bytes += text->size();
    if (bytes > max_bytes)
      return Error{folder.string() + ": the " + kind + " come to more than " +
                   std::to_string(max_bytes >> 20) + " MiB"};
    texts[file.lexically_relative(folder)] = std::move(*text);
  }
  return texts;
}

}  // namespace

Result<FileTexts> ReadDocuments(const fs::path& folder) {
  return ReadAll(folder, ".toml", "TOML files", kMaxDocumentBytes, kMaxBytesOfAllDocuments);
}

Result<FileTexts> ReadScripts(const fs::path& folder) {
  return ReadAll(folder, ".lua", "scripts", kMaxScriptBytes, kMaxBytesOfAllScripts);
}

Result<GameTexts> ReadGameFolder(const fs::path& folder) {
  Result<FileTexts> documents = ReadDocuments(folder);
  if (!documents) return documents.GetError();
  Result<ScriptSources> scripts = ReadScripts(folder);
  if (!scripts) return scripts.GetError();
  return GameTexts{std::move(*documents), std::move(*scripts)};
}

std::optional<Result<FileTexts>> FolderWatch::Poll() {
  if (unpaid_bytes_ >= kBytesPerPoll) {
    unpaid_bytes_ -= kBytesPerPoll;
    return std::nullopt;
  }
  Result<FileTexts> texts = read_(folder_);
  const Reading before =
      std::exchange(seen_, texts ? Reading{*texts} : Reading{.error = texts.GetError().message});
  unpaid_bytes_ = 0;
  for (const auto& [path, text] : seen_.texts) unpaid_bytes_ += text.size();
  if (seen_ != before || seen_ == reported_) return std::nullopt;
  reported_ = seen_;
  return texts;
}

}  // namespace throng
