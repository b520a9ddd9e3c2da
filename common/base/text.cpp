#include "common/base/text.h"

#include <boost/nowide/utf/utf.hpp>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace throng {
namespace {

// The length of the well-formed UTF-8 sequence that `text` starts with, or 0.
size_t SequenceLength(std::string_view text) {
  namespace utf = boost::nowide::utf;
  const char* next = text.data();
  const utf::code_point decoded = utf::utf_traits<char>::decode(next, text.data() + text.size());
  return decoded == utf::illegal || decoded == utf::incomplete ? 0 : next - text.data();
}

}  // namespace

bool IsUtf8(std::string_view text) {
  while (!text.empty()) {
    const size_t length = SequenceLength(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::string ToLower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string Fold(std::string_view name) {
  std::string folded = ToLower(name);
  std::erase_if(folded, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return folded;
}

std::string Printable(std::string_view text, size_t max_bytes) {
  std::string line;
  while (!text.empty() && line.size() < max_bytes) {
    const size_t length = SequenceLength(text);
    const auto lead = static_cast<uint8_t>(text.front());
    const bool control =
        lead < 0x20 || lead == 0x7f || (length == 2 && lead == 0xc2 && static_cast<uint8_t>(text[1]) < 0xa0);
    // The separators of lines and paragraphs, and what changes the direction of the text after it.
    const std::string_view sequence = text.substr(0, length);
    // NOLINTBEGIN(misc-misleading-bidirectional)
    const bool steers = (sequence >= "\xe2\x80\xa8" && sequence <= "\xe2\x80\xae") ||
                        (sequence >= "\xe2\x81\xa6" && sequence <= "\xe2\x81\xa9");
    // NOLINTEND(misc-misleading-bidirectional)
    line += length == 0 || control || steers ? "?" : sequence;
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return text.empty() ? line : line + "...";
}

std::string Quote(std::string_view text) { return '"' + Printable(text, 80) + '"'; }

std::string FormatNumber(double number) {
  std::array<char, 64> digits{};
  const bool plain = number == 0 || (std::abs(number) >= 1e-6 && std::abs(number) < 1e15);
  const auto format = plain ? std::chars_format::fixed : std::chars_format::general;
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number, format).ptr};
}

}  // namespace throng
