// Checks the owners' writes to their properties, and applies them at each property's rate.
#pragma once

#include <map>
#include <utility>

#include "common/base/keyed_rate_limits.h"
#include "server/gameplay/hooks.h"
#include "server/world/world.h"

namespace throng {

// A write that comes too soon waits, and later ones replace it. So the last value is never lost.
class OwnerWrites {
 public:
  // Writes that jitter has bunched together by this much do not wait.
  static constexpr Duration kBunching = std::chrono::milliseconds(100);

  OwnerWrites(World& world, const Hooks& hooks) : world_(world), hooks_(hooks) {}

  void Receive(PlayerId from, const PackedEdit& write);
  void ApplyDue();

  // Writes that named a property which the client may not write, or a value that it cannot hold.
  uint64_t Refused() const { return refused_; }

 private:
  using Target = std::pair<ActorId, PropertyId>;

  // Returns false if it has to wait.
  bool Apply(const Target& target, const Edit& edit);
  Edit UndoOf(const Target& target, const Edit& edit) const;

  World& world_;
  const Hooks& hooks_;
  std::map<Target, Edit> waiting_;
  Target resume_at_;  // where the last frame's budget ran out
  KeyedRateLimits<Target> limits_;
  uint64_t refused_ = 0;
};

}  // namespace throng
