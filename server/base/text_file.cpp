#include "server/base/text_file.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace throng {
namespace {

constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";

// Any run of \r before a \n is one ending: a file converted twice has \r\r\n.
void UnifyLineEndings(std::string& text) {
  auto out = text.begin();
  size_t returns = 0;
  for (const char c : text) {
    if (c == '\r') {
      ++returns;
      continue;
    }
    if (c != '\n') out = std::fill_n(out, returns, '\n');
    returns = 0;
    *out++ = c;
  }
  text.erase(std::fill_n(out, returns, '\n'), text.end());
}

}  // namespace

Result<std::string> ReadFileBytes(const std::filesystem::path& path, size_t max_bytes) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) return Error{error.message()};
  if (std::filesystem::is_directory(status)) return Error{"it is a folder, not a file"};
  if (!std::filesystem::is_regular_file(status)) return Error{"it is not a regular file"};

  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return Error{std::generic_category().message(errno)};
  std::array<char, 1 << 14> block{};
  std::string bytes;
  bytes.reserve(std::min<uintmax_t>(std::filesystem::file_size(path, error), max_bytes + block.size()));
  while (std::feof(file.get()) == 0 && bytes.size() <= max_bytes) {
    bytes.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) return Error{std::generic_category().message(errno)};
  }
  if (bytes.size() > max_bytes)
    return Error{"it is larger than the limit of " + (max_bytes >> 20 > 0
                                                          ? std::to_string(max_bytes >> 20) + " MiB"
                                                          : std::to_string(max_bytes >> 10) + " KiB")};
  return bytes;
}

std::pair<std::string, bool> Recode(std::string bytes, const char* from, const char* to) {
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<intptr_t>(converter) == -1) return {};

  // Between UTF-8 and UTF-16, nothing more than doubles.
  std::string text(bytes.size() * (std::string_view(from) == to ? 1 : 2), '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  return {std::move(text), in_left == 0};
}

Result<std::string> DecodeText(std::string bytes) {
  const bool is_utf16 = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
  auto [text, is_whole] = Recode(std::move(bytes), is_utf16 ? "UTF-16" : "UTF-8", "UTF-8");

  UnifyLineEndings(text);
  if (const size_t zero = text.find('\0'); zero != std::string::npos || !is_whole) {
    const auto line = 1 + std::ranges::count(std::string_view(text).substr(0, zero), '\n');
    std::string fault = is_utf16 ? "UTF-16 that is damaged or cut short" : "a byte that is not UTF-8";
    if (zero != std::string::npos) fault = "a zero byte, which no text file has";
    return Error{std::to_string(line) + ": this line has " + fault + "; save the file as UTF-8"};
  }
  size_t marks = 0;
  while (std::string_view(text).substr(marks).starts_with(kUtf8Mark)) marks += kUtf8Mark.size();
  text.erase(0, marks);
  if (text.ends_with('\x1a')) text.pop_back();  // the end-of-file mark of old Windows tools
  return std::move(text);
}

Result<std::string> ReadTextFile(const std::filesystem::path& path, size_t max_bytes) {
  Result<std::string> bytes = ReadFileBytes(path, max_bytes);
  if (!bytes) return Error{path.string() + ": cannot read the file: " + bytes.GetError().message};
  Result<std::string> text = DecodeText(std::move(*bytes));
  if (!text) return Error{path.string() + ":" + text.GetError().message};
  return text;
}

}  // namespace throng
