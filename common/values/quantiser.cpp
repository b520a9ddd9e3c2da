#include "common/values/quantiser.h"

#include <algorithm>
#include <cmath>

#include "common/movement/pose.h"

namespace throng {
namespace {

// Of the resolution. Decimal fractions miss one another by less, even over 2^32 multiples.
constexpr double kTolerance = 1e-5;

Word NearestWord(double multiples) { return static_cast<Word>(RoundToInteger(multiples)); }

bool FillsBytes(Word word) {
  return word == 0xff || word == 0xffff || word == 0xffffff || word == 0xffffffff;
}

}  // namespace

Quantiser::Quantiser(double min, double max, double resolution)
    : min_(min), max_(max), resolution_(resolution) {
  const double multiples_to_max = (max - min) / resolution;
  largest_ = NearestWord(multiples_to_max);
  const bool falls_short = largest_ == 0 ? max > min : multiples_to_max - largest_ > kTolerance;
  if (falls_short && !FillsBytes(largest_)) ++largest_;
  max_word_ = largest_;
  if (min >= 0 || max <= 0) return;

  const double multiples_to_zero = -min / resolution;
  const Word nearest = NearestWord(multiples_to_zero);
  const bool is_a_multiple =
      nearest > 0 && nearest < max_word_ && std::abs(multiples_to_zero - nearest) <= kTolerance;
  zero_word_ =
      is_a_multiple || FillsBytes(largest_) ? std::clamp<Word>(nearest, 1, max_word_ - 1) : ++largest_;
}

Word Quantiser::Quantise(double number) const {
  const auto miss = [&](Word word) { return std::abs(Dequantise(word) - number); };
  const double multiples = (number - min_) / resolution_;
  const auto below = static_cast<Word>(multiples);
  Word best = NearestWord(multiples);
  for (const Word word : {below, below < max_word_ ? below + 1 : below, max_word_, zero_word_}) {
    if (miss(word) < miss(best)) best = word;
  }
  return best;
}

double Quantiser::Dequantise(Word word) const {
  if (word == 0) return min_;
  if (word == zero_word_) return 0;
  return word >= max_word_ ? max_ : min_ + word * resolution_;
}

}  // namespace throng
