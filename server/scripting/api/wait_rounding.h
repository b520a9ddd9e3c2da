// What rounding a wait up to whole ticks or frames has added. The next wait of a series is that much shorter,
// so the series keeps time.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace throng {

class WaitRounding {
 public:
  // The whole units until the end of a wait of `units`. That is none if it ends within the present one.
  int64_t Round(double units) {
    const double left = units - added_;
    const double whole = std::max(std::ceil(left - kTolerance), 0.0);
    added_ = whole - left;
    return static_cast<int64_t>(whole);
  }

  // For a wait that always takes a unit. A shorter one can never be made up for, so it starts a new series.
  int64_t RoundToAtLeastOne(double units) {
    if (units >= 1) return std::max<int64_t>(Round(units), 1);
    added_ = 0;
    return 1;
  }

 private:
  static constexpr double kTolerance = 1e-6;

  double added_ = 0;
};

}  // namespace throng
