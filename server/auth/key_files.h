// Reads the files that hold secrets. No error quotes their contents, or their names, which may be secrets
// that were written in the wrong place.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/base/result.h"
#include "protocol/sealing/keys.h"

namespace throng {

inline constexpr size_t kMaxKeyFileBytes = size_t{64} << 10;
inline constexpr size_t kMaxTokenKeys = 16;

// A shorter one works, but can be guessed from a single token.
inline constexpr size_t kMinSafeTokenKeyBytes = 32;

// Each line that is not blank, trimmed. The first form takes what ReadTextFile or a FileWatch made of the
// file.
Result<std::vector<std::string>> ParseTokenKeys(const Result<std::string>& text,
                                                const std::filesystem::path& file);
Result<std::vector<std::string>> ReadTokenKeys(const std::filesystem::path& file);

// The secret half.
Result<Key> ReadServerKey(const std::filesystem::path& file);

}  // namespace throng
