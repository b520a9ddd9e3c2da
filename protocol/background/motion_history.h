// The last few displacements of each actor of a background slice. Its next is guessed to be like the last,
// and they are the context that says how sure that is. They are kept by column, so that all rows are worked
// on as vectors.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

namespace throng {

inline constexpr size_t kSliceSlots = 1024;

// A client whose link is narrow gets only every 2^slowness-th update of the background.
inline constexpr int kSlownessBits = 2;
inline constexpr int kMaxSlowness = (1 << kSlownessBits) - 1;

// How fast a displacement is, whatever the time that it took.
constexpr int PaceOf(int cells, int slowness, int most) {
  return std::min((std::max(cells, -cells) + (1 << slowness) - 1) >> slowness, most);
}

// Cells are so coarse that a steady runner covers 2, 1, 2, 2, 1. Odds that are learnt for each such
// pattern foresee more than a filter of position and velocity does, and have no constant to tune.
class MotionHistory {
 public:
  static constexpr int kDepth = 4;
  static constexpr int kFastestPace = 4;
  static constexpr size_t kMoveContexts = 89;
  static constexpr size_t kOrders = 27;  // of the three earlier displacements, against the last
  static constexpr size_t kTrends = (kFastestPace + 1) * kOrders;
  static constexpr size_t kRises = 81;

  using Column = std::array<int16_t, kSliceSlots>;
  using Displacement = std::array<int32_t, 3>;

  struct Guess {
    int32_t cells = 0;
    int32_t forward = 1;  // the sign of the way that it has been going
    size_t context = 0;   // its trend, or for the height its rises
  };

  // One round: a guess for every row, and then the displacements that were taken.
  class Round {
   public:
    Round(MotionHistory& history, int slowness);

    size_t MoveContext(size_t row) const { return moves_[row]; }
    Guess Horizontal(size_t row, size_t axis) const {
      return {history_.recent_[axis][0][row], forward_[axis][row], static_cast<size_t>(trends_[axis][row])};
    }
    Guess Vertical(size_t row) const {
      const int32_t last = history_.last_rise_[row];
      return {std::abs(last) > 1 ? last : 0, 1, static_cast<size_t>(history_.rises_[row])};
    }

    // Any other row has stayed.
    void Take(size_t row, const Displacement& displacement) {
      taken_[0][row] = Clamp(displacement[0]);
      taken_[1][row] = Clamp(displacement[1]);
      taken_[2][row] = Clamp(displacement[2]);
    }
    // After a history that was empty, the actors are taken to have moved like this on the ground all along.
    void Finish(bool was_empty);

   private:
    MotionHistory& history_;
    Column moves_;
    std::array<Column, 2> forward_;
    std::array<Column, 2> trends_;
    std::array<Column, 3> taken_{};
  };

  void Reset(size_t row);

  static int16_t Clamp(int64_t cells) {
    return static_cast<int16_t>(std::clamp<int64_t>(cells, -INT16_MAX, INT16_MAX));
  }

 private:
  std::array<std::array<Column, kDepth>, 2> recent_{};  // by axis, newest first
  Column last_rise_{};
  Column rises_{};  // the signs of the last four, in base 3, newest last
};

}  // namespace throng
