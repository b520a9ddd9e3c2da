// The geometry that belongs to actors: doors, lifts and platforms. Each follows a path over the server's
// frames, so a client that has the path knows where it will be.
#pragma once

#include <map>
#include <vector>

#include "common/base/ids.h"
#include "common/collision/box_tree.h"
#include "common/collision/geometry.h"

namespace throng {

inline constexpr size_t kMaxColliders = 4096;
inline constexpr size_t kMaxWaypoints = 64;
inline constexpr uint32_t kMaxPathFrames = 24 * 3600 * 60;

// The low bits of a frame's number.
using ColliderClock = uint32_t;

struct Waypoint {
  Pose pose;
  uint32_t frames = 0;  // from the start of the path

  bool operator==(const Waypoint&) const = default;
};

struct Collider {
  ActorId actor;
  uint16_t geometry = 0;  // its place among the game's
  bool is_on = true;
  bool loops = false;
  ColliderClock start = 0;
  std::vector<Waypoint> path;  // which begins with where it is at the start

  Pose PoseAt(ColliderClock clock) const;
  bool IsMovingAt(ColliderClock clock) const {
    return loops || static_cast<int32_t>(clock - start) < static_cast<int32_t>(path.back().frames);
  }
  bool IsValid(size_t geometries) const;
  bool operator==(const Collider&) const = default;
};

// Between a collider's own space and the world's.
class Placement {
 public:
  explicit Placement(const Pose& pose);

  Real3 TurnToWorld(Real3 way) const {
    return {way.x * along_.x - way.y * along_.y, way.x * along_.y + way.y * along_.x, way.z};
  }
  Real3 TurnToLocal(Real3 way) const {
    return {way.x * along_.x + way.y * along_.y, way.y * along_.x - way.x * along_.y, way.z};
  }
  Vec3 ToWorld(Real3 local) const { return Rounded(origin_ + TurnToWorld(local)); }
  Real3 ToLocal(Real3 point) const { return TurnToLocal(point - origin_); }
  // Each holds all of the box.
  Box ToWorld(const Box& local) const;
  Box ToLocal(const Box& box) const;

 private:
  Real3 origin_;
  Real3 along_;
};

// Where a collider takes a point that rides it from the one pose to the other.
inline Vec3 CarriedBetween(const Pose& from, const Pose& to, Vec3 point) {
  return from == to ? point : Placement(to).ToWorld(Placement(from).ToLocal(ToReal(point)));
}

class Colliders {
 public:
  struct Entry {
    Collider collider;
    const Geometry* geometry = nullptr;
    Box reach;  // over its whole path
  };

  void Set(const Collider& collider, const Geometry& geometry);
  void Remove(ActorId actor);
  const Entry* Find(ActorId actor) const;
  const std::map<ActorId, Entry>& All() const { return entries_; }

  // These two see only those that are on. The first may be wrong by saying yes, and the second is in the
  // order of their actors.
  bool MayReach(const Box& box) const;
  std::vector<const Entry*> Reaching(const Box& box) const;
  bool AreAnyMovingIn(const Box& box, ColliderClock clock) const;
  // The most that any of them takes a rider, from the one time to the other.
  int64_t FarthestCarryIn(const Box& box, ColliderClock from, ColliderClock to) const;

 private:
  // The tree is made anew once this many have changed.
  static constexpr size_t kMaxRecent = 16;

  void ForEachCandidate(const Box& box, const auto& visit) const;

  std::map<ActorId, Entry> entries_;
  BoxTree tree_;
  std::vector<std::pair<ActorId, Box>> in_tree_;
  std::vector<std::pair<ActorId, Box>> recent_;
};

}  // namespace throng
