// Lua matches a pattern in one instruction, however long it backtracks. This walks the same way first, and
// counts.
#pragma once

#include <cstdint>
#include <string_view>

namespace throng {

enum class PatternUse : uint8_t { kFirstMatch, kAllMatches, kAllMatchesUnanchored };

// The steps that Lua will take, or some number above `limit`. A malformed pattern is left for Lua to refuse.
int64_t PatternCost(std::string_view text, size_t start, std::string_view pattern, PatternUse use,
                    int64_t limit);

}  // namespace throng
