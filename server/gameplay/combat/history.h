// The last frames, in which to find actors where a player saw them. They are the frames that replication has
// too, so nothing is copied.
#pragma once

#include <deque>
#include <memory>

#include "server/gameplay/movement/bodies.h"

namespace throng {

class History {
 public:
  // What a client draws lies between frames, and its positions are rounded.
  static constexpr int32_t kTolerance = FromMetres(0.1);

  struct Sighting {
    ActorId actor;
    Vec3 position;
    std::optional<Vec3> teleported_to;  // where it is now, if it has teleported since
  };

  History(const World& world, int max_rewind_frames);

  void Remember(std::shared_ptr<const Frame> frame);
  bool IsEmpty() const { return past_.empty(); }

  // Of all types.
  int32_t Widest() const { return widest_; }
  int32_t Tallest() const { return tallest_; }

  // Visits those that are still in the world, were seen within the radius, and pass the filter. That is asked
  // first, with only a position and a margin: most fail on it, and all else that is known of them misses the
  // cache.
  void ForEachSeen(const ViewTime& view, Vec3 centre, int64_t radius, const auto& may_touch,
                   const auto& visit) const {
    const size_t behind = PlaceOfFrame(view.lag);
    const size_t ahead = PlaceOfFrame(view.lag - view.lead);
    const int32_t carry = FarthestCarry(view, centre, radius);
    const auto search = [&](size_t place) {
      ForEachSlotNear(*past_[place], centre, radius + carry, [&](Slot slot, Vec3 position) {
        if (!may_touch(position, carry)) return;
        const ActorId actor = past_[place]->IdAt(slot);
        if (world_.Contains(actor) && past_[behind]->Contains(actor) &&
            place == (IsSeenAhead(*past_[behind], slot) ? ahead : behind))
          visit(Sighting{actor, carry > 0 ? Carried(view, actor, position) : position,
                         TeleportedTo(actor, place)});
      });
    };
    search(behind);
    if (ahead != behind) search(ahead);
  }

 private:
  static void ForEachSlotNear(const Frame& frame, Vec3 centre, int64_t radius, const auto& visit) {
    const auto visit_if_near = [&](Slot slot, Vec3 position) {
      if (std::max(std::abs(int64_t{position.x} - centre.x), std::abs(int64_t{position.y} - centre.y)) <=
          radius)
        visit(slot, position);
    };
    for (const Grid& grid : frame.index.grids) {
      grid.ForEachRunNear(centre, radius, [&](size_t first, size_t end) {
        for (size_t place = first; place < end; ++place)
          visit_if_near(grid.Slots()[place], grid.PositionAt(place));
      });
    }
    for (const Slot slot : frame.index.floors.foreground) visit_if_near(slot, frame.poses[slot].position);
  }

  size_t PlaceOfFrame(int64_t lag) const;
  ColliderClock ClockOf(const ViewTime& view) const;
  bool IsSeenAhead(const Frame& frame, Slot slot) const;
  std::optional<Vec3> TeleportedTo(ActorId actor, size_t place) const;
  int32_t FarthestCarry(const ViewTime& view, Vec3 centre, int64_t radius) const;
  Vec3 Carried(const ViewTime& view, ActorId actor, Vec3 position) const;

  const World& world_;
  size_t frames_kept_;
  int32_t widest_ = MovementTuning{}.radius;
  int32_t tallest_ = MovementTuning{}.height;
  std::deque<std::shared_ptr<const Frame>> past_;  // oldest first
};

}  // namespace throng
