// Text for an XML element or attribute.
#pragma once

#include <string>
#include <string_view>

namespace throng {

// The text is UTF-8, with no control characters but line ends.
inline std::string EscapeXml(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    switch (c) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += c;
    }
    // XML has no U+FFFE or U+FFFF, so they become U+FFFD.
    if (escaped.ends_with("\xef\xbf\xbe") || escaped.ends_with("\xef\xbf\xbf")) escaped.back() = '\xbd';
  }
  return escaped;
}

}  // namespace throng
