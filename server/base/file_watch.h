// Notices when a text file has been saved, however it was replaced.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "common/base/result.h"
#include "common/base/time.h"

namespace throng {

// It compares contents, which works through renames, swapped symlinks, bind mounts and network file systems.
// inotify only tells it that a writer still has the file open.
class FileWatch {
 public:
  static constexpr Duration kPollInterval = std::chrono::milliseconds(50);

  // New contents count once they have lasted this long,
  static constexpr Duration kSettleTime = std::chrono::milliseconds(250);
  // or this long if their writer has not closed the file.
  static constexpr Duration kOpenSettleTime = std::chrono::seconds(5);

  FileWatch(std::filesystem::path file, size_t max_bytes);
  FileWatch(const FileWatch&) = delete;
  FileWatch& operator=(const FileWatch&) = delete;
  ~FileWatch();

  // The text as it is now. Poll will not report it.
  Result<std::string> Read();

  // Makes Poll report the text once it has settled, even if it is the same.
  void Forget() { reported_.clear(); }

  // The text, or why it cannot be read, if that has changed and then settled.
  std::optional<Result<std::string>> Poll(Instant now);

 private:
  void FollowWriters();
  void Note(uint32_t happened);

  std::filesystem::path file_;
  size_t max_bytes_;
  int inotify_;
  int watch_ = -1;
  std::string name_;  // in the watched folder
  int open_count_ = 0;
  bool modified_ = false;  // since a writer last closed it
  std::string reported_;   // a fingerprint: the text, or the error
  std::string seen_;
  Instant seen_since_;
};

}  // namespace throng
