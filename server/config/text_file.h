// Reads text files as people save them, whatever the encoding, byte order mark or line ending.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "common/result.h"

namespace throng {

// UTF-8 with \n line endings, from UTF-8, UTF-16 in either byte order, or Windows-1252.
Result<std::string> DecodeText(std::string_view bytes);

// An error starts with the path.
Result<std::string> ReadTextFile(const std::filesystem::path& path, size_t max_bytes);

}  // namespace throng
