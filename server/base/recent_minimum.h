// The least of the recent measurements. One counts for the rest of its window, and for the next.
#pragma once

#include <algorithm>
#include <optional>

#include "common/base/time.h"

namespace throng {

class RecentMinimum {
 public:
  static constexpr Duration kWindow = std::chrono::seconds(5);

  void Note(Duration measured, Instant now) {
    if (!window_start_ || now - *window_start_ >= kWindow) {
      previous_ = window_start_ ? current_ : measured;
      current_ = measured;
      window_start_ = now;
    }
    current_ = std::min(current_, measured);
  }

  // Zero until there has been one.
  Duration Get() const { return std::min(current_, previous_); }

 private:
  std::optional<Instant> window_start_;
  Duration current_{};
  Duration previous_{};
};

}  // namespace throng
