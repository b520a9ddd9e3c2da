// How far one near level, or one slice of the background, has reached one client.
#pragma once

#include <optional>

#include "common/base/time.h"

namespace throng {

struct LevelProgress {
  // The frames whose state was the last to be so.
  std::optional<FrameNumber> sent;
  std::optional<FrameNumber> acknowledged;

  // Up to this frame the client is known to have missed nothing. It goes on while nothing changes.
  FrameNumber current_until;
};

}  // namespace throng
