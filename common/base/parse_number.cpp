// This is left out of libthrong: libc++ before version 20 has no from_chars for doubles.
#include <charconv>
#include <cmath>

#include "common/base/text.h"

namespace throng {

std::optional<double> ParseNumber(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

}  // namespace throng
