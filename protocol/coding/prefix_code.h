// A canonical Huffman code for the common symbols of an alphabet, with an escape for all others.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "protocol/coding/bits.h"

namespace throng {

class PrefixCode {
 public:
  using Symbol = uint16_t;
  static constexpr Symbol kAlphabetSize = 8192;
  static constexpr Symbol kEscape = kAlphabetSize;
  static constexpr int kMaxLength = 11;
  static constexpr size_t kMaxEntries = 256;  // the escape is one of them

  // In one word, so that many can be looked up and then taken apart in vectors.
  class Entry {
   public:
    Entry() = default;
    Entry(Symbol symbol, uint32_t length, uint32_t bits = 0) : word_(symbol << 16 | bits << 4 | length) {}

    Symbol GetSymbol() const { return static_cast<Symbol>(word_ >> 16); }
    bool IsEscape() const { return word_ >> 16 == kEscape; }
    uint32_t Bits() const { return word_ >> 4 & 0xfff; }  // in the order written
    int Length() const { return static_cast<int>(word_ & 0xf); }

   private:
    uint32_t word_ = kEscape << 16;
  };

  // The code that knows no symbol: its escape takes no bits.
  PrefixCode() = default;

  // The best code for these counts, one for each symbol of the alphabet.
  static PrefixCode FromCounts(std::span<const uint32_t> counts);

  static std::optional<PrefixCode> Read(BitReader& in);
  void Write(BitWriter& out) const;

  // The symbol's entry, or the escape's.
  Entry Find(Symbol symbol) const { return entries_[by_symbol_.empty() ? 0 : by_symbol_[symbol]]; }

  Symbol Decode(BitReader& in) const {
    const Entry entry = entries_[by_prefix_.empty() ? 0 : by_prefix_[in.Peek(kMaxLength)]];
    in.Skip(entry.Length());
    return entry.GetSymbol();
  }

 private:
  // The entries are in symbol order, and their lengths make a complete code.
  explicit PrefixCode(std::vector<Entry> entries);

  std::vector<Entry> entries_{Entry{}};
  std::vector<uint8_t> by_symbol_;
  std::vector<uint8_t> by_prefix_;
};

}  // namespace throng
