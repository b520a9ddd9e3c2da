// Writes a command's result to a file, whole or not at all.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <string>

#include "common/base/result.h"

namespace throng {

inline Result<> WriteOutputFile(const std::string& path, const std::string& text) {
  const std::string draft = path + ".draft" + std::to_string(getpid());
  std::ofstream out(draft, std::ios::binary);
  out << text;
  out.close();
  std::error_code error(out ? 0 : errno, std::generic_category());
  std::error_code is_new;
  const std::filesystem::file_status earlier = std::filesystem::status(path, is_new);
  if (out && !is_new) std::filesystem::permissions(draft, earlier.permissions(), is_new);
  if (out) std::filesystem::rename(draft, path, error);
  if (out && !error) return {};
  const Error failure{path + ": cannot be written: " + error.message()};
  std::filesystem::remove(draft, error);
  return failure;
}

}  // namespace throng
