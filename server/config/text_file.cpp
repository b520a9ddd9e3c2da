#include "server/config/text_file.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <optional>
#include <system_error>

#include "common/text.h"

namespace throng {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";

std::optional<std::string> Convert(std::string_view bytes, const char* encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(opened) == -1) return std::nullopt;
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);

  std::string input(bytes);
  std::string output(3 * input.size(), '\0');
  char* in = input.data();
  char* out = output.data();
  size_t in_left = input.size();
  size_t out_left = output.size();
  if (iconv(converter.get(), &in, &in_left, &out, &out_left) == static_cast<size_t>(-1)) return std::nullopt;
  output.resize(output.size() - out_left);
  return output;
}

// Without a mark, UTF-16 shows itself by the zero byte beside the first character.
const char* WideEncodingOf(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xfe\xff"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xff\xfe") || (bytes.size() >= 2 && bytes[0] != 0 && bytes[1] == 0))
    return "UTF-16LE";
  if (bytes.starts_with("\xfe\xff") || (bytes.size() >= 2 && bytes[0] == 0 && bytes[1] != 0))
    return "UTF-16BE";
  return nullptr;
}

Result<std::string> ToUtf8(std::string_view bytes) {
  if (const char* wide = WideEncodingOf(bytes)) {
    if (std::optional<std::string> text = Convert(bytes, wide)) return std::move(*text);
    return Error{std::string("it starts as ") + wide + " but is damaged or cut short"};
  }
  if (IsUtf8(bytes)) return std::string(bytes);
  std::optional<std::string> text =
      bytes.starts_with(kUtf8Mark) ? std::nullopt : Convert(bytes, "WINDOWS-1252");
  if (!text) return Error{"it is not UTF-8, UTF-16 or Windows-1252 text; save it as UTF-8"};
  return std::move(*text);
}

// Any run of \r before a \n is one ending: a file converted twice has \r\r\n.
std::string WithUnixLineEndings(std::string_view text) {
  std::string clean;
  clean.reserve(text.size());
  size_t returns = 0;
  for (const char c : text) {
    if (c == '\r') {
      ++returns;
      continue;
    }
    if (c != '\n') clean.append(returns, '\n');
    returns = 0;
    clean += c;
  }
  return clean.append(returns, '\n');
}

Result<std::string> ReadBytes(const std::filesystem::path& path, size_t max_bytes) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) return Error{error.message()};
  if (std::filesystem::is_directory(status)) return Error{"it is a folder, not a file"};
  if (!std::filesystem::is_regular_file(status)) return Error{"it is not a regular file"};

  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return Error{std::generic_category().message(errno)};
  std::string bytes;
  std::array<char, 1 << 14> block{};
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

}  // namespace

Result<std::string> DecodeText(std::string_view bytes) {
  const Result<std::string> converted = ToUtf8(bytes);
  if (!converted) return converted.GetError();
  std::string_view text = *converted;
  while (text.starts_with(kUtf8Mark)) text.remove_prefix(kUtf8Mark.size());
  if (text.ends_with('\x1a')) text.remove_suffix(1);  // the end-of-file mark of old Windows tools
  if (text.find('\0') != std::string_view::npos)
    return Error{"it holds zero bytes, so it is not a text file"};
  return WithUnixLineEndings(text);
}

Result<std::string> ReadTextFile(const std::filesystem::path& path, size_t max_bytes) {
  Result<std::string> text = ReadBytes(path, max_bytes);
  if (text) text = DecodeText(*text);
  if (!text) return Error{path.string() + ": cannot read the file: " + text.GetError().message};
  return text;
}

}  // namespace throng
