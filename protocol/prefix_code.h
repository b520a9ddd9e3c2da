// A canonical Huffman code for the common symbols of an alphabet, with an escape for all others.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "protocol/bits.h"

namespace throng {

class PrefixCode {
 public:
  using Symbol = uint16_t;
  static constexpr Symbol kAlphabetSize = 8192;
  static constexpr Symbol kEscape = kAlphabetSize;
  static constexpr int kMaxLength = 11;
  static constexpr size_t kMaxEntries = 256;  // the escape is one of them

  struct Entry {
    Symbol symbol = kEscape;
    uint16_t bits = 0;  // in the order written
    uint8_t length = 0;
  };

  // The code that knows no symbol: its escape takes no bits.
  PrefixCode() = default;

  // The best code for these counts, one for each symbol of the alphabet.
  static PrefixCode FromCounts(std::span<const uint32_t> counts);

  static std::optional<PrefixCode> Read(BitReader& in);
  void Write(BitWriter& out) const;

  // The symbol's entry, or the escape's.
  const Entry& Find(Symbol symbol) const { return entries_[by_symbol_.empty() ? 0 : by_symbol_[symbol]]; }

  Symbol Decode(BitReader& in) const {
    const Entry& entry = entries_[by_prefix_.empty() ? 0 : by_prefix_[in.Peek(kMaxLength)]];
    in.Skip(entry.length);
    return entry.symbol;
  }

 private:
  // The entries are in symbol order, and their lengths make a complete code.
  explicit PrefixCode(std::vector<Entry> entries);

  std::vector<Entry> entries_{Entry{}};
  std::vector<uint8_t> by_symbol_;
  std::vector<uint8_t> by_prefix_;
};

}  // namespace throng
