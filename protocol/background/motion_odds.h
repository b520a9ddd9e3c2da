// The odds with which the decisions of a slice's delta begin. The server derives them from its own traffic
// and sends them, as it does a near level's codebook.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "protocol/background/motion_history.h"
#include "protocol/coding/range_coder.h"

namespace throng {

// The default knows nothing, and learns fast within each delta.
struct MotionOdds {
  // For one axis in one context: whether the guess missed, whether backwards, and for each way whether by
  // more than one cell.
  static constexpr size_t kOfMiss = 4;
  // For each way, whether such a miss is wider than so many bits.
  static constexpr size_t kFarWidths = 6;

  // Where each kind begins. Whether the actor moved at all comes first.
  static constexpr size_t kX = MotionHistory::kMoveContexts;
  static constexpr size_t kY = kX + kOfMiss * MotionHistory::kTrends * 9;
  static constexpr size_t kZ = kY + kOfMiss * MotionHistory::kTrends * 20;
  static constexpr size_t kFar = kZ + kOfMiss * MotionHistory::kRises * 6;
  static constexpr size_t kCount = kFar + 2 * kFarWidths * (2 * (MotionHistory::kFastestPace + 1) + 1);

  using Count = std::array<uint32_t, 2>;  // of the zeros and the ones

  // It leaves out those that would cost more to send than they save.
  static MotionOdds FromCounts(std::span<const Count> counts, int slowness);
  // What those decisions cost, if nothing were learnt on the way.
  double BitsFor(std::span<const Count> counts) const;

  // Odds that were learnt at a very different rate are worse than none.
  bool Suit(int other_slowness) const { return std::abs(other_slowness - slowness) <= 1; }

  void Write(BitWriter& out) const;
  static std::optional<MotionOdds> Read(Bytes bytes);

  int slowness = 0;  // of the deltas that they were learnt from
  std::vector<Probability> all = std::vector<Probability>(kCount);
};

}  // namespace throng
