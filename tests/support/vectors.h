// The widths of vector code that a test runs in turn.
#pragma once

#include <array>

#include "common/base/simd_dispatch.h"

namespace throng {

inline constexpr std::array kAllVectors{Vectors::kBaseline, Vectors::kAvx2, Vectors::kAvx512};

}  // namespace throng
