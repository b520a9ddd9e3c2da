// Codes every actor's exact pose, frame after frame, as its miss from going on as before. Each end has one,
// and both take the same steps.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "common/movement/pose.h"
#include "protocol/coding/bits.h"

namespace throng {

class PoseCoder {
 public:
  // There are never fewer poses than before.
  std::string Encode(std::span<const Pose> poses);
  // After a failure it is of no more use.
  bool Decode(std::string_view step);

  // The steps that bring a new coder to where this one is.
  std::vector<std::string> Keyframe() const;

  const std::vector<Pose>& Poses() const { return last_; }

 private:
  void Grow(size_t count);

  std::vector<Pose> last_;
  std::vector<Pose> before_last_;
  BitWriter bits_;
};

}  // namespace throng
