// Turns the numbers of a range into words and back. Zero and both ends of the range come back exactly.
#pragma once

#include <cstdint>

namespace throng {

// One quantised number of a value.
using Word = uint32_t;

// A word counts multiples of the resolution from the minimum. If no such word stands for the maximum, or for
// zero, the next free word does. That never adds a byte to a packed value, whose size recordings and a game's
// limits rely on: where the bytes have no free word, the nearest multiple gives up its own.
class Quantiser {
 public:
  // The resolution is positive, and the range has fewer than 2^32 multiples of it.
  Quantiser(double min, double max, double resolution);

  // The word of the nearest number that it holds. `number` is within the range.
  Word Quantise(double number) const;
  double Dequantise(Word word) const;
  Word LargestWord() const { return largest_; }

 private:
  double min_;
  double max_;
  double resolution_;
  Word largest_ = 0;
  Word max_word_ = 0;
  Word zero_word_ = 0;  // 0 unless zero lies between the ends
};

}  // namespace throng
