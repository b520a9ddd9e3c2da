// Finds the files of a game folder, reads them, and notices when they are saved.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "common/base/time.h"
#include "server/content/content.h"

namespace throng {

inline constexpr size_t kMaxGameFiles = 1024;  // of each kind
inline constexpr int kMaxGameFolderDepth = 8;
inline constexpr size_t kMaxScriptBytes = size_t{1} << 20;
inline constexpr size_t kMaxBytesOfAllScripts = size_t{16} << 20;
inline constexpr size_t kMaxBytesOfAllDocuments = size_t{64} << 20;
inline constexpr size_t kMaxValuesOfAllDocuments = 5'000'000;

// Those in the folder and below it, in the order of their paths. The extension is in lower case.
Result<std::vector<std::filesystem::path>> ListGameFiles(const std::filesystem::path& folder,
                                                         const std::string& extension);

// The text of each file by its path in the folder.
using FileTexts = std::map<std::string, std::string>;

struct GameTexts {
  FileTexts documents;
  ScriptSources scripts;
  // As PackGeometry gives it. It stands in for the mesh files and the height images.
  std::optional<std::string> geometry;
};

Result<GameTexts> ReadGameFolder(const std::filesystem::path& folder);
Result<FileTexts> ReadScripts(const std::filesystem::path& folder);
Result<FileTexts> ReadDocuments(const std::filesystem::path& folder);

// For the files of one kind. It compares contents, as FileWatch does.
class FolderWatch {
 public:
  static constexpr Duration kPollInterval = std::chrono::milliseconds(250);
  // For each so many bytes that it has read, it skips a poll.
  static constexpr size_t kBytesPerPoll = size_t{4} << 20;

  using Reader = Result<FileTexts> (*)(const std::filesystem::path&);

  FolderWatch(std::filesystem::path folder, Reader read, const FileTexts& running)
      : folder_(std::move(folder)), read_(read), reported_{running}, seen_{running} {}

  // The files, or why they cannot be read, if that has changed and is the same as at the last reading.
  std::optional<Result<FileTexts>> Poll();

 private:
  struct Reading {
    FileTexts texts;
    std::string error;

    bool operator==(const Reading&) const = default;
  };

  std::filesystem::path folder_;
  Reader read_;
  Reading reported_;
  Reading seen_;
  size_t unpaid_bytes_ = 0;
};

}  // namespace throng
