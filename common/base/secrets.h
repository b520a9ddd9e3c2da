// For an error that repeats what a user wrote, which may be a key or a token in the wrong place.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace throng {

// Replaces each long run of hexadecimal or base64 characters that has a digit in it.
inline std::string HideSecrets(std::string_view text) {
  constexpr size_t kShortestSecret = 20;
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_code = [&](char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '-' ||
           c == '+';
  };
  std::string shown;
  while (!text.empty()) {
    const auto length = static_cast<size_t>(std::ranges::find_if_not(text, is_code) - text.begin());
    const std::string_view run = text.substr(0, std::max<size_t>(length, 1));
    shown += length >= kShortestSecret && std::ranges::any_of(run, is_digit) ? "(hidden)" : run;
    text.remove_prefix(run.size());
  }
  return shown;
}

}  // namespace throng
