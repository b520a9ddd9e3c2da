// Says how each Frame differs from the last, in all that any edge may know.
#pragma once

#include "server/cluster/wire/messages.h"
#include "server/cluster/wire/pose_coder.h"

namespace throng {

// Adds the slot's values for those viewers that have changed since the earlier frame, or all that are not
// defaults.
void AddValues(const GameTypes& game, const Frame& frame, const Frame* earlier, Slot slot, VisibleTo viewers,
               std::vector<ValueChange>& changes);

// In order, and each once: those with a streamed value or an occupant that differs.
std::vector<Slot> SlotsWithChangedValues(const Frame& frame, const Frame& earlier);

class StateDiffer {
 public:
  explicit StateDiffer(const GameTypes& game) : game_(game) {}

  StateDelta Advance(std::shared_ptr<const Frame> frame);
  // Of the last frame, if there has been one.
  std::optional<StateDelta> Keyframe() const;

  // It is empty before the first.
  const Frame& Last() const { return *last_; }

 private:
  StateDelta Compare(const Frame& frame, const Frame& earlier, std::vector<std::string> poses) const;

  const GameTypes& game_;
  const std::shared_ptr<const Frame> empty_ = std::make_shared<const Frame>();
  std::shared_ptr<const Frame> last_ = empty_;
  PoseCoder poses_;
};

}  // namespace throng
