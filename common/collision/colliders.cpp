#include "common/collision/colliders.h"

#include <algorithm>

#include "common/movement/geometry.h"

namespace throng {
namespace {

Box Transformed(const Box& box, const auto& transform) {
  Box all;
  for (const int32_t x : {box.min.x, box.max.x}) {
    for (const int32_t y : {box.min.y, box.max.y}) {
      for (const int32_t z : {box.min.z, box.max.z}) all.Include(transform(ToReal({x, y, z})));
    }
  }
  return all.Grown(1);
}

Box ReachOf(const Collider& collider, const Box& local) {
  const auto turns = [&](const Waypoint& waypoint) {
    return waypoint.pose.yaw != collider.path.front().pose.yaw;
  };
  const auto farthest = [](int64_t min, int64_t max) { return std::max(-min, max); };
  const int32_t radius =
      ClampToWorld(LengthOf({farthest(local.min.x, local.max.x), farthest(local.min.y, local.max.y)}));
  const Box shape = std::ranges::any_of(collider.path, turns)
                        ? Box{{-radius, -radius, local.min.z}, {radius, radius, local.max.z}}
                        : local;
  Box reach;
  for (const Waypoint& waypoint : collider.path) reach.Include(Placement(waypoint.pose).ToWorld(shape));
  return reach;
}

}  // namespace

Pose Collider::PoseAt(ColliderClock clock) const {
  auto elapsed = static_cast<uint32_t>(std::max(static_cast<int32_t>(clock - start), 0));
  if (loops) elapsed %= path.back().frames;
  const auto next = std::ranges::upper_bound(path, elapsed, {}, &Waypoint::frames);
  if (next == path.end()) return path.back().pose;
  const Waypoint& last = *std::prev(next);
  return Between(last.pose, next->pose, elapsed - last.frames, next->frames - last.frames);
}

bool Collider::IsValid(size_t geometries) const {
  return actor && geometry < geometries && IsBetween(std::ssize(path), loops ? 2 : 1, kMaxWaypoints + 1) &&
         path.front().frames == 0 && path.back().frames <= kMaxPathFrames &&
         std::ranges::adjacent_find(path, std::greater_equal{}, &Waypoint::frames) == path.end() &&
         std::ranges::all_of(
             path, [](const Waypoint& waypoint) { return IsInWorld(waypoint.pose.position); });
}

Placement::Placement(const Pose& pose)
    : origin_(ToReal(pose.position)),
      along_(pose.yaw == 0 ? Real3{1} : Normalised(ToReal(DirectionOfYaw(pose.yaw)))) {}

Box Placement::ToWorld(const Box& local) const {
  return Transformed(local, [this](Real3 corner) { return ToWorld(corner); });
}

Box Placement::ToLocal(const Box& box) const {
  return Transformed(box, [this](Real3 corner) { return Rounded(ToLocal(corner)); });
}

void Colliders::Set(const Collider& collider, const Geometry& geometry) {
  const Box reach = collider.is_on && !geometry.extent.IsEmpty() ? ReachOf(collider, geometry.extent) : Box{};
  entries_[collider.actor] = {collider, &geometry, reach};
  std::erase_if(recent_, [&](const auto& recent) { return recent.first == collider.actor; });
  recent_.emplace_back(collider.actor, reach);
  if (recent_.size() <= kMaxRecent) return;

  recent_.clear();
  in_tree_.clear();
  std::vector<Box> boxes;
  for (const auto& [actor, entry] : entries_) {
    if (!entry.reach.IsEmpty()) boxes.push_back(in_tree_.emplace_back(actor, entry.reach).second);
  }
  tree_ = BoxTree(boxes);
  in_tree_ = tree_.InOrder(in_tree_);
}

void Colliders::Remove(ActorId actor) { entries_.erase(actor); }

const Colliders::Entry* Colliders::Find(ActorId actor) const {
  const auto entry = entries_.find(actor);
  return entry != entries_.end() ? &entry->second : nullptr;
}

void Colliders::ForEachCandidate(const Box& box, const auto& visit) const {
  const auto consider = [&](const std::pair<ActorId, Box>& known) {
    if (known.second.Overlaps(box)) visit(known.first);
  };
  tree_.ForEachIn(box, [&](uint32_t place) { consider(in_tree_[place]); });
  std::ranges::for_each(recent_, consider);
}

bool Colliders::MayReach(const Box& box) const {
  bool found = false;
  ForEachCandidate(box, [&](ActorId /*actor*/) { found = true; });
  return found;
}

std::vector<const Colliders::Entry*> Colliders::Reaching(const Box& box) const {
  std::vector<const Entry*> found;
  ForEachCandidate(box, [&](ActorId actor) {
    const Entry* entry = Find(actor);
    if (entry != nullptr && entry->reach.Overlaps(box)) found.push_back(entry);
  });
  std::ranges::sort(found, {}, [](const Entry* entry) { return entry->collider.actor; });
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

bool Colliders::AreAnyMovingIn(const Box& box, ColliderClock clock) const {
  return std::ranges::any_of(Reaching(box),
                             [&](const Entry* entry) { return entry->collider.IsMovingAt(clock); });
}

int64_t Colliders::FarthestCarryIn(const Box& box, ColliderClock from, ColliderClock to) const {
  int64_t farthest = 0;
  for (const Entry* entry : Reaching(box)) {
    const Pose before = entry->collider.PoseAt(from);
    const Pose after = entry->collider.PoseAt(to);
    const Box placed = Placement(before).ToWorld(entry->geometry->extent);
    for (const Vec3 corner :
         {placed.min, placed.max, {placed.min.x, placed.max.y, 0}, {placed.max.x, placed.min.y, 0}})
      farthest = std::max(farthest, DistanceBetween(corner, CarriedBetween(before, after, corner)));
  }
  return farthest;
}

}  // namespace throng
