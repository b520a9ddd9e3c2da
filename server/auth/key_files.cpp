#include "server/auth/key_files.h"

#include <sstream>

#include "common/base/text.h"
#include "server/base/text_file.h"

namespace throng {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

Error WithoutPath(const Error& error, const std::filesystem::path& file) {
  const std::string lead = file.string() + ":";
  if (!error.message.starts_with(lead)) return {"the file cannot be read"};
  const std::string rest = error.message.substr(lead.size());
  return {rest.starts_with(' ') ? rest.substr(1) : "line " + rest};
}

}  // namespace

Result<std::vector<std::string>> ParseTokenKeys(const Result<std::string>& text,
                                                const std::filesystem::path& file) {
  if (!text) return WithoutPath(text.GetError(), file);
  std::vector<std::string> keys;
  std::istringstream lines(*text);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    const std::string_view key =
        Trim(std::string_view(line).substr(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
    // Anyone could sign with either.
    if (key.starts_with("-----BEGIN"))
      return Error{"the file is PEM, but tokens are HS256, with a secret as plain text"};
    if ((key.starts_with('#') || key.starts_with("//")) && key.find_first_of(" \t") != std::string_view::npos)
      return Error{"line " + std::to_string(number) + " looks like a comment, but every line is a key"};
    if (!key.empty()) keys.emplace_back(key);
  }
  if (keys.empty()) return Error{"the file has no key; `throng token key FILE` makes one"};
  if (keys.size() > kMaxTokenKeys)
    return Error{"the file has more than " + std::to_string(kMaxTokenKeys) + " keys"};
  return keys;
}

Result<std::vector<std::string>> ReadTokenKeys(const std::filesystem::path& file) {
  return ParseTokenKeys(ReadTextFile(file, kMaxKeyFileBytes), file);
}

Result<Key> ReadServerKey(const std::filesystem::path& file) {
  const Result<std::string> text = ReadTextFile(file, kMaxKeyFileBytes);
  if (!text) return WithoutPath(text.GetError(), file);
  if (const std::optional<Key> key = ParseKey(*text)) return *key;
  return Error{"the file is not 64 hexadecimal digits; `throng token server-key FILE` makes one"};
}

}  // namespace throng
