// Hands out actor ids. It keeps slots low, because every per-slot cost follows the highest one in use.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <queue>
#include <vector>

#include "common/base/ids.h"
#include "common/base/time.h"
#include "server/frame/frame.h"

namespace throng {

class SlotPool {
 public:
  explicit SlotPool(uint16_t first_generation) : first_generation_(first_generation) {}

  std::optional<ActorId> Take(FrameNumber now) {
    for (; !resting_.empty() && now - resting_.front().since >= kSlotRestFrames; resting_.pop_front()) {
      rested_.push(resting_.front().last);
    }
    if (rested_.empty()) {
      if (used_ == kMaxActors) return std::nullopt;
      return ActorId{static_cast<Slot>(used_++), first_generation_};
    }
    const ActorId last = rested_.top();
    rested_.pop();
    return ActorId{last.slot, static_cast<uint16_t>(last.generation == UINT16_MAX ? 1 : last.generation + 1)};
  }

  void Release(ActorId actor, FrameNumber now) { resting_.push_back({actor, now}); }

 private:
  struct Resting {
    ActorId last;
    FrameNumber since;
  };

  uint16_t first_generation_;
  size_t used_ = 0;
  std::deque<Resting> resting_;
  std::priority_queue<ActorId, std::vector<ActorId>, std::greater<>> rested_;
};

}  // namespace throng
