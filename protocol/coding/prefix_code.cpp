// On the wire: the number of symbols; for each, the gap from the last and a 4-bit length; then, if there
// were any, the length of the escape.
#include "protocol/coding/prefix_code.h"

#include <algorithm>

namespace throng {
namespace {

constexpr int kLengthBits = 4;
constexpr int kSymbolGapOrder = 1;

// A symbol seen less often than this costs more to describe than it saves.
constexpr uint32_t kMinCount = 3;

struct Leaf {
  PrefixCode::Symbol symbol = 0;
  uint64_t weight = 0;
};

// Huffman's algorithm with two queues. The weights are in ascending order.
std::vector<int> Depths(std::vector<uint64_t> weights) {
  const size_t leaves = weights.size();
  std::vector<size_t> parents(2 * leaves - 1);
  size_t next_leaf = 0;
  size_t next_branch = leaves;
  const auto take_lightest = [&] {
    const bool leaf =
        next_leaf < leaves && (next_branch == weights.size() || weights[next_leaf] <= weights[next_branch]);
    const size_t node = leaf ? next_leaf++ : next_branch++;
    parents[node] = weights.size();
    return weights[node];
  };
  while (weights.size() < parents.size()) {
    const uint64_t first = take_lightest();
    weights.push_back(first + take_lightest());
  }
  std::vector<int> depths(parents.size());
  for (size_t node = parents.size() - 1; node-- > 0;) depths[node] = depths[parents[node]] + 1;
  depths.resize(leaves);
  return depths;
}

// Raises the smallest weights until no code is too long.
std::vector<int> LimitedLengths(const std::vector<Leaf>& leaves) {
  for (uint64_t floor = 1;; floor += floor / 2 + 1) {
    std::vector<uint64_t> weights;
    weights.reserve(2 * leaves.size());
    for (const Leaf& leaf : leaves) weights.push_back(std::max(leaf.weight, floor));
    std::vector<int> lengths = Depths(std::move(weights));
    if (std::ranges::max(lengths) <= PrefixCode::kMaxLength) return lengths;
  }
}

uint16_t Reversed(unsigned code, int length) {
  unsigned reversed = 0;
  for (int i = 0; i < length; ++i) reversed = reversed << 1 | (code >> i & 1);
  return static_cast<uint16_t>(reversed);
}

}  // namespace

PrefixCode::PrefixCode(std::vector<Entry> entries)
    : entries_(std::move(entries)),
      by_symbol_(kAlphabetSize + 1, static_cast<uint8_t>(entries_.size() - 1)),
      by_prefix_(size_t{1} << kMaxLength) {
  unsigned code = 0;
  for (int length = 1; length <= kMaxLength; ++length, code <<= 1) {
    for (size_t i = 0; i < entries_.size(); ++i) {
      Entry& entry = entries_[i];
      if (entry.Length() != length) continue;
      entry = Entry(entry.GetSymbol(), length, Reversed(code++, length));
      by_symbol_[entry.GetSymbol()] = static_cast<uint8_t>(i);
      for (size_t prefix = entry.Bits(); prefix < by_prefix_.size(); prefix += size_t{1} << length) {
        by_prefix_[prefix] = static_cast<uint8_t>(i);
      }
    }
  }
}

PrefixCode PrefixCode::FromCounts(std::span<const uint32_t> counts) {
  std::vector<Leaf> leaves;
  uint64_t escaped = 1;
  for (Symbol symbol = 0; symbol < kAlphabetSize; ++symbol) {
    if (counts[symbol] >= kMinCount) {
      leaves.push_back({symbol, counts[symbol]});
    } else {
      escaped += counts[symbol];
    }
  }
  if (leaves.empty()) return {};

  std::ranges::stable_sort(leaves, std::greater{}, &Leaf::weight);
  for (; leaves.size() >= kMaxEntries; leaves.pop_back()) escaped += leaves.back().weight;
  leaves.push_back({kEscape, escaped});
  std::ranges::stable_sort(leaves, std::less{}, &Leaf::weight);

  const std::vector<int> lengths = LimitedLengths(leaves);
  std::vector<Entry> entries(leaves.size());
  for (size_t i = 0; i < leaves.size(); ++i) entries[i] = Entry(leaves[i].symbol, lengths[i]);
  std::ranges::sort(entries, {}, [](Entry entry) { return entry.GetSymbol(); });
  return PrefixCode(std::move(entries));
}

void PrefixCode::Write(BitWriter& out) const {
  out.PutUnsigned(static_cast<uint32_t>(entries_.size() - 1));
  if (entries_.size() == 1) return;
  uint32_t next = 0;
  for (const Entry entry : entries_) {
    if (!entry.IsEscape()) out.PutUnsigned(entry.GetSymbol() - next, kSymbolGapOrder);
    out.Put(entry.Length(), kLengthBits);
    next = entry.GetSymbol() + 1U;
  }
}

std::optional<PrefixCode> PrefixCode::Read(BitReader& in) {
  const uint32_t symbols = in.GetUnsigned();
  if (!in.Ok() || symbols >= kMaxEntries) return std::nullopt;
  if (symbols == 0) return PrefixCode{};

  std::vector<Entry> entries(symbols + 1);
  uint64_t next = 0;
  size_t prefixes = 0;
  for (Entry& entry : entries) {
    Symbol symbol = kEscape;
    if (&entry != &entries.back()) {
      next += in.GetUnsigned(kSymbolGapOrder);
      if (next >= kAlphabetSize) return std::nullopt;
      symbol = static_cast<Symbol>(next++);
    }
    const uint32_t length = in.Get(kLengthBits);
    if (length == 0 || length > kMaxLength) return std::nullopt;
    entry = Entry(symbol, length);
    prefixes += size_t{1} << (kMaxLength - length);
  }
  if (!in.Ok() || prefixes != size_t{1} << kMaxLength) return std::nullopt;
  return PrefixCode(std::move(entries));
}

}  // namespace throng
