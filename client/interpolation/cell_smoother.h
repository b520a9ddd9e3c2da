// Guesses where within its cell a far actor is. A steady runner crosses 2, 1, 2, 2, 1 cells a round, and
// drawn from centre to centre it would lurch. The guess follows its speed and never leaves the cell, so it
// adds no delay.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "common/movement/pose.h"

namespace throng {

class CellSmoother {
 public:
  // For an actor whose position is known better, and that was at the other so many frames earlier.
  void Follow(Vec3 earlier, Vec3 position, double frames) {
    cell_ = {position.x, position.y};
    speed_ = {static_cast<float>((1.0 * position.x - earlier.x) / frames),
              static_cast<float>((1.0 * position.y - earlier.y) / frames)};
  }

  void Stop(Vec3 position) { Follow(position, position, 1); }

  // `last` is the guess of so many frames ago, and `centre` that of the cell now.
  Vec3 Next(Vec3 last, Vec3 centre, int32_t cell_size, double frames) {
    const auto size = static_cast<float>(cell_size);
    const auto time = static_cast<float>(frames);
    return {NextOn(0, last.x, centre.x, size, time), NextOn(1, last.y, centre.y, size, time), centre.z};
  }

 private:
  // The shares of a surprise that go into the position and into the speed.
  static constexpr float kPositionGain = 0.35F;
  static constexpr float kSpeedGain = 0.08F;
  // This near the centre, in cells, and as slow, it has come to rest.
  static constexpr float kSettled = 0.02F;

  int32_t NextOn(size_t axis, int32_t last, int32_t centre, float size, float frames) {
    const bool has_stayed = std::exchange(cell_[axis], centre) == centre;
    float step = speed_[axis] * frames;
    // At that speed it would have left the cell.
    if (has_stayed && std::abs(step) > size) step = 0;
    const float expected = static_cast<float>(last - centre) + step;
    const float free = expected * (1 - kPositionGain);
    const float offset = std::clamp(free, -size / 2, size / 2);
    step += offset - free - expected * kSpeedGain;
    const bool is_settled = std::abs(offset) + std::abs(step) < kSettled * size;
    speed_[axis] = is_settled ? 0 : step / frames;
    return is_settled ? centre : centre + static_cast<int32_t>(offset);
  }

  std::array<int32_t, 2> cell_{};  // the last centre
  std::array<float, 2> speed_{};   // in units a frame
};

}  // namespace throng
