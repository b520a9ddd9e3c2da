// Checks and conversions for text that comes from outside.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace throng {

bool IsUtf8(std::string_view text);

std::string_view Trim(std::string_view text);

// Of ASCII letters.
std::string ToLower(std::string_view text);

// Lower case without underscores, hyphens or spaces: the form in which people's spellings are compared.
std::string Fold(std::string_view name);

// Text for a log or a message: on one line, without control characters, and cut short if it is long.
std::string Printable(std::string_view text, size_t max_bytes);

// The same, short and in quotes.
std::string Quote(std::string_view text);

// The shortest digits that read back as the same number.
std::string FormatNumber(double number);

// A finite decimal number that fills the whole text, whatever the locale.
std::optional<double> ParseNumber(std::string_view text);

// A decimal whole number that fills the whole text, and fits the type.
template <class Number>
std::optional<Number> ParseWhole(std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace throng
