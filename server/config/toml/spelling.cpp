#include "server/config/toml/spelling.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "common/base/text.h"

namespace throng {
namespace {

constexpr size_t kMaxComparedBytes = 256;
constexpr size_t kMaxSlips = 2;
constexpr size_t kLettersPerSlip = 3;

// Adding, dropping or changing a letter is one slip, and so is swapping two neighbours.
size_t CountSlips(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  std::vector<size_t> two_above = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    std::swap(two_above, above);
    std::swap(above, row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

bool IsWithin(size_t slips, std::string_view a, std::string_view b) {
  return a.size() <= b.size() + slips && b.size() <= a.size() + slips && CountSlips(a, b) <= slips;
}

}  // namespace

std::string Suggest(std::string_view name, std::span<const std::string> known, char separator) {
  if (name.size() > kMaxComparedBytes) return {};
  const auto last_part = [&](std::string_view whole) {
    return Fold(whole.substr(whole.rfind(separator) + 1));
  };
  const std::string whole = Fold(name);
  const std::string last = last_part(name);
  const size_t allowed = std::min(last.size() / kLettersPerSlip, kMaxSlips);

  std::optional<std::pair<size_t, const std::string*>> best;
  for (const std::string& candidate : known) {
    const std::string other = Fold(candidate);
    // A last part may be misspelt or misplaced, but one that is both is another word.
    const bool is_in_place = last == whole || IsWithin(kMaxSlips, whole, other);
    const bool is_close = IsWithin(is_in_place ? allowed : 0, last, last_part(candidate)) ||
                          IsWithin(std::min<size_t>(allowed, 1), whole, other);
    if (!is_close) continue;
    const std::pair found(CountSlips(whole, other), &candidate);
    best = std::min(best.value_or(found), found);
  }
  return best ? "; did you mean " + *best->second + "?" : "";
}

}  // namespace throng
