// A temporary folder for a test's files.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "common/base/result.h"

namespace throng {

class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string Path(const std::string& name = "") const { return name.empty() ? root_ : root_ / name; }

  // Writes in place, and returns the path.
  std::string Write(const std::string& name, std::string_view bytes) const;

  // Writes elsewhere and renames, as most editors do.
  void Replace(const std::string& name, std::string_view bytes) const;

 private:
  std::filesystem::path root_;
};

// ASCII as UTF-16 with a byte order mark.
std::string ToUtf16(std::string_view text, bool little_endian = true);
std::string ReplaceAll(std::string text, std::string_view from, std::string_view to);

template <class T>
std::string ErrorOf(const Result<T>& result) {
  return result ? "(no error)" : result.GetError().message;
}

}  // namespace throng
