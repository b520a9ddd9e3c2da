// On the wire: the slowness; for each of the odds that is not the default, the gap from the last in
// Exp-Golomb and its grade; then the gap to the end.
#include "protocol/background/motion_odds.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace throng {
namespace {

constexpr int kGradeBits = 5;

// Each grade makes a zero 2^(1/2) times as likely against a one, from 2^-8 on.
constexpr auto kGrades = [] {
  std::array<uint16_t, 1 << kGradeBits> grades{};
  for (size_t grade = 0; grade < grades.size(); ++grade) {
    const double odds = (1 << grade / 2) * (grade % 2 != 0 ? std::numbers::sqrt2 : 1) / 256;
    grades[grade] = static_cast<uint16_t>((1 << Probability::kBits) * odds / (1 + odds));
  }
  return grades;
}();

// It still follows a slice that is unlike the others.
constexpr uint16_t kSeenOfSent = 30;

// A context that is met less often is as soon learnt within each delta.
constexpr uint32_t kOftenMet = 30;
constexpr double kLeastSavedBits = 6;

Probability OfGrade(size_t grade) { return {kGrades[grade], kSeenOfSent}; }

double BitsOf(Probability probability, MotionOdds::Count count) {
  const double of_zero = std::ldexp(probability.of_zero, -Probability::kBits);
  return -(count[0] * std::log2(of_zero) + count[1] * std::log2(1 - of_zero));
}

}  // namespace

MotionOdds MotionOdds::FromCounts(std::span<const Count> counts, int slowness) {
  MotionOdds odds{slowness};
  for (size_t index = 0; index < kCount; ++index) {
    const auto [zeros, ones] = counts[index];
    if (zeros + ones <= kLeastSavedBits) continue;
    const double grade = 16 + 2 * std::log2((zeros + 0.4) / (ones + 0.4));
    const Probability fitted =
        OfGrade(static_cast<size_t>(std::lround(std::clamp<double>(grade, 0, kGrades.size() - 1))));
    if (zeros + ones >= kOftenMet || zeros + ones - BitsOf(fitted, counts[index]) >= kLeastSavedBits)
      odds.all[index] = fitted;
  }
  return odds;
}

double MotionOdds::BitsFor(std::span<const Count> counts) const {
  double bits = 0;
  for (size_t index = 0; index < kCount; ++index) {
    if (counts[index] != Count{}) bits += BitsOf(all[index], counts[index]);
  }
  return bits;
}

void MotionOdds::Write(BitWriter& out) const {
  out.Put(static_cast<uint64_t>(slowness), kSlownessBits);
  size_t next = 0;
  for (size_t index = 0; index < kCount; ++index) {
    if (all[index] == Probability{}) continue;
    out.PutUnsigned(static_cast<uint32_t>(index - std::exchange(next, index + 1)));
    out.Put(static_cast<uint64_t>(std::ranges::lower_bound(kGrades, all[index].of_zero) - kGrades.begin()),
            kGradeBits);
  }
  out.PutUnsigned(static_cast<uint32_t>(kCount - next));
}

std::optional<MotionOdds> MotionOdds::Read(Bytes bytes) {
  BitReader in(bytes);
  MotionOdds odds{static_cast<int>(in.Get(kSlownessBits))};
  uint64_t index = in.GetUnsigned();
  for (; index < kCount && in.Ok(); index += uint64_t{1} + in.GetUnsigned())
    odds.all[index] = OfGrade(in.Get(kGradeBits));
  if (!in.Ok() || index != kCount) return std::nullopt;
  return odds;
}

}  // namespace throng
