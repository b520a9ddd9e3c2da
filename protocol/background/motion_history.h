// The last few displacements of each actor of a background slice. Its next is guessed to be like the last,
// and they are the context that says how sure that is. They are kept by column, so that all rows are worked
// on as vectors.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "protocol/coding/bits.h"

namespace throng {

inline constexpr size_t kSliceSlots = 1024;

// Cells are so coarse that a steady runner covers 2, 1, 2, 2, 1. Odds that are learnt for each such
// pattern foresee more than a filter of position and velocity does, and have no constant to tune.
class MotionHistory {
 public:
  static constexpr size_t kMoveContexts = 82;
  static constexpr size_t kHorizontalContexts = 81;
  static constexpr size_t kVerticalContexts = 27;

  using Column = std::array<int16_t, kSliceSlots>;
  using Displacement = std::array<int32_t, 3>;

  struct Guess {
    int32_t cells = 0;
    int32_t forward = 1;  // the sign of the way that it has been going
    size_t context = 0;
  };

  // One round: a guess for every row, and then the displacements that were taken.
  class Round {
   public:
    explicit Round(MotionHistory& history);

    size_t MoveContext(size_t row) const { return moves_[row]; }
    Guess Horizontal(size_t row, size_t axis) const {
      return {history_.recent_[axis][0][row], forward_[axis][row], static_cast<size_t>(contexts_[axis][row])};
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
    void Finish();

   private:
    MotionHistory& history_;
    Column moves_;
    std::array<Column, 2> forward_;
    std::array<Column, 2> contexts_;
    std::array<Column, 3> taken_{};
  };

  void Reset(size_t row);

  // A flag that it is not at rest; each axis's last displacement, and how the two before differ from it; the
  // oldest pace; the rises; the last of those in full, unless it is 0. Numbers are in Exp-Golomb.
  void Write(BitWriter& writer, size_t row) const;
  void Read(BitReader& in, size_t row);

 private:
  static int16_t Clamp(int64_t cells) {
    return static_cast<int16_t>(std::clamp<int64_t>(cells, -INT16_MAX, INT16_MAX));
  }

  std::array<std::array<Column, 3>, 2> recent_{};  // by axis, newest first
  Column last_rise_{};
  Column paces_{};  // of the faster axis in the last four rounds, in base 3, newest first
  Column rises_{};  // the signs of the last three, in base 3, newest last
};

}  // namespace throng
