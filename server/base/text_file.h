// Reads text files: UTF-8, or UTF-16 with its byte order mark, and with any line ending.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

#include "common/base/result.h"

namespace throng {

// An error is only the cause.
Result<std::string> ReadFileBytes(const std::filesystem::path& path, size_t max_bytes);

// UTF-8 with \n line endings. An error starts with the number of the first line that is not text, as in
// "5: ...", and quotes none of it.
Result<std::string> DecodeText(std::string bytes);

// From one of iconv's encodings to another, up to the first fault. The flag is whether there was none.
std::pair<std::string, bool> Recode(std::string bytes, const char* from, const char* to);

// An error starts with the path, and then any line.
Result<std::string> ReadTextFile(const std::filesystem::path& path, size_t max_bytes);

}  // namespace throng
