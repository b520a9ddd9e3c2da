// A TOML file as a plain tree that remembers its lines. Only the .cpp sees toml++.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/result.h"
#include "common/values/value.h"

namespace throng {

inline constexpr size_t kMaxSettingsBytes = size_t{1} << 20;
// The largest heightfield fits, with every digit of each height and a line to each.
inline constexpr size_t kMaxDocumentBytes = size_t{16} << 20;
// Memory goes by these and not by bytes: two bytes of text can take 300 while they are parsed.
inline constexpr size_t kMaxDocumentValues = 1'500'000;
inline constexpr int kMaxDocumentDepth = 16;  // of brackets, and of the parts of one dotted key

struct Node {
  enum class Kind : uint8_t { kValue, kTable, kArray, kDate };

  Kind kind = Kind::kTable;
  std::string key;  // as written; empty for the root and for an element of an array
  int line = 0;
  int column = 0;
  Value value;
  std::vector<Node> children;  // in the order of the file

  // For a message: the value as written, or "a table".
  std::string Describe() const;

  // A date becomes a NaN, which no type takes.
  Value ToValue() const;

  // Itself and all below it.
  size_t CountValues() const;
};

// Tables whose keys differ only in letter case or underscores are one table. Two such values are an error.
Result<Node> ParseDocument(std::string_view text, const std::string& file);

Result<Node> ReadDocument(const std::filesystem::path& file, size_t max_bytes);

}  // namespace throng
