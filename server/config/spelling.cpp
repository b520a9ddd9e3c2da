#include "server/config/spelling.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "common/text.h"

namespace throng {
namespace {

constexpr size_t kMaxComparedBytes = 128;

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a.substr(0, kMaxComparedBytes)) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

std::string_view LastPart(std::string_view key) { return key.substr(key.rfind('.') + 1); }

}  // namespace

std::string Suggest(std::string_view name, std::span<const std::string> known) {
  if (known.empty()) return {};
  const std::string folded = Fold(name);
  const auto distance = [&](const std::string& candidate) {
    const std::string other = Fold(candidate);
    const size_t whole = EditDistance(folded, other);
    return std::pair(std::min(whole, 2 * EditDistance(LastPart(folded), LastPart(other)) + 1), whole);
  };
  return "; did you mean " + *std::ranges::min_element(known, {}, distance) + "?";
}

}  // namespace throng
