// Catch2, of either major version.
#pragma once

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>

namespace throng {
using Catch::Approx;
inline auto Mentions(const std::string& text) { return Catch::Matchers::ContainsSubstring(text); }
}  // namespace throng
#else
#include <catch2/catch.hpp>

namespace throng {
inline auto Mentions(const std::string& text) { return Catch::Matchers::Contains(text); }
}  // namespace throng
#endif
