// Steers actors along paths, to a point or after another actor. Their searches take turns, within a budget
// for each frame.
#pragma once

#include <deque>
#include <map>

#include "server/gameplay/hooks.h"
#include "server/gameplay/movement/bodies.h"
#include "server/navigation/navigation.h"

namespace throng {

struct MoveOrder {
  Vec3 point;
  ActorId target;                 // instead of the point
  std::optional<int32_t> within;  // which counts as there
  double speed = 1;               // as a share of its run speed
};

class PathFollowers {
 public:
  // In the polygons that they look at. What a search takes beyond that is owed by the next frames.
  static constexpr int kSearchBudget = 4000;

  PathFollowers(World& world, Bodies& bodies, Navigation& navigation, const Hooks& hooks)
      : world_(world), bodies_(bodies), navigation_(navigation), hooks_(hooks) {}

  // For an actor with a movement that is no pawn. It replaces the last order.
  void Start(ActorId actor, const MoveOrder& order);
  // These three are for any actor, and call no hook.
  void Stop(ActorId actor);
  void NoteTeleport(ActorId actor);
  bool IsMoving(ActorId actor) const { return trips_.contains(actor); }

  // Before the bodies' steps, and after.
  void Step();
  void ReportEnds();

 private:
  struct Trip {
    MoveOrder order;
    std::vector<Vec3> path;  // the next point last
    bool is_whole = false;   // the path leads all the way
    bool is_queued = false;
    std::optional<bool> ending;  // whether it has arrived
    Vec3 planned_to;
    FrameNumber planned_on;
    uint64_t planned_in = 0;  // this navmesh
    uint64_t needs = 0;       // no failure counts in an earlier one
    Vec3 checked_at;
    int frames_unchecked = 0;
    int stalls = 0;
  };

  Vec3 GoalOf(const Trip& trip) const {
    return trip.order.target ? world_.PoseOf(trip.order.target).position : trip.order.point;
  }
  void Queue(ActorId actor, Trip& trip);
  void Plan(ActorId actor, Trip& trip);
  void Follow(ActorId actor, Trip& trip);
  bool HasArrived(ActorId actor, const Trip& trip, const MovementTuning& tuning) const;
  bool NeedsPlan(const Trip& trip, Vec3 position) const;
  void Steer(ActorId actor, Trip& trip, const MovementTuning& tuning);
  void CheckProgress(ActorId actor, Trip& trip, const MovementTuning& tuning);
  void End(ActorId actor, Trip& trip, bool has_arrived);

  World& world_;
  Bodies& bodies_;
  Navigation& navigation_;
  const Hooks& hooks_;
  std::map<ActorId, Trip> trips_;
  std::deque<ActorId> searches_;
  std::deque<ActorId> ended_;
  int budget_ = 0;
};

}  // namespace throng
