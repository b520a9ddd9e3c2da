// A factor in fixed point, such as the rate of a montage.
#pragma once

#include <cstdint>

namespace throng {

// In thousandths.
using Scale = uint16_t;
inline constexpr Scale kScaleOfOne = 1000;

}  // namespace throng
