// Finds the files of a game folder, reads its scripts, and notices when they are saved.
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
struct GameTexts {
  std::map<std::string, std::string> documents;
  ScriptSources scripts;
  // As PackGeometry gives it. It stands in for the mesh files and the height images.
  std::optional<std::string> geometry;
};

Result<GameTexts> ReadGameFolder(const std::filesystem::path& folder);
Result<ScriptSources> ReadScripts(const std::filesystem::path& folder);

// It compares contents, as FileWatch does.
class ScriptWatch {
 public:
  static constexpr Duration kPollInterval = std::chrono::milliseconds(250);

  ScriptWatch(std::filesystem::path folder, const ScriptSources& running)
      : folder_(std::move(folder)), reported_{running}, seen_{running} {}

  // The scripts, or why they cannot be read, if that has changed and is the same as at the last call.
  std::optional<Result<ScriptSources>> Poll();

 private:
  struct Reading {
    ScriptSources sources;
    std::string error;

    bool operator==(const Reading&) const = default;
  };

  std::filesystem::path folder_;
  Reading reported_;
  Reading seen_;
};

}  // namespace throng
