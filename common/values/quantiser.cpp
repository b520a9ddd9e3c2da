#include "common/values/quantiser.h"

#include <algorithm>
#include <cmath>

#include "common/movement/pose.h"

namespace throng {
namespace {

// Of a step. Decimal fractions miss one another by less, even over 2^32 steps.
constexpr double kStepTolerance = 1e-5;

Word NearestWord(double steps) { return static_cast<Word>(RoundToInteger(steps)); }

bool FillsBytes(Word word) {
  return word == 0xff || word == 0xffff || word == 0xffffff || word == 0xffffffff;
}

}  // namespace

Quantiser::Quantiser(double min, double max, double step) : min_(min), max_(max), step_(step) {
  const double steps_to_max = (max - min) / step;
  largest_ = NearestWord(steps_to_max);
  const bool falls_short = largest_ == 0 ? max > min : steps_to_max - largest_ > kStepTolerance;
  if (falls_short && !FillsBytes(largest_)) ++largest_;
  max_word_ = largest_;
  if (min >= 0 || max <= 0) return;

  const double steps_to_zero = -min / step;
  const Word nearest = NearestWord(steps_to_zero);
  const bool is_on_a_step =
      nearest > 0 && nearest < max_word_ && std::abs(steps_to_zero - nearest) <= kStepTolerance;
  zero_word_ =
      is_on_a_step || FillsBytes(largest_) ? std::clamp<Word>(nearest, 1, max_word_ - 1) : ++largest_;
}

Word Quantiser::Quantise(double number) const {
  const auto miss = [&](Word word) { return std::abs(Dequantise(word) - number); };
  const double steps = (number - min_) / step_;
  const auto below = static_cast<Word>(steps);
  Word best = NearestWord(steps);
  for (const Word word : {below, below < max_word_ ? below + 1 : below, max_word_, zero_word_}) {
    if (miss(word) < miss(best)) best = word;
  }
  return best;
}

double Quantiser::Dequantise(Word word) const {
  if (word == 0) return min_;
  if (word == zero_word_) return 0;
  return word >= max_word_ ? max_ : min_ + word * step_;
}

}  // namespace throng
