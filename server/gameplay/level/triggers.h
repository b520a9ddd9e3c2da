// Notices who enters and leaves each trigger. An actor that moves looks for the triggers on its way, and a
// trigger that moves for the actors in it, so nothing is spent on those that are left alone.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "common/collision/box_tree.h"
#include "server/base/worker_pool.h"
#include "server/content/content.h"
#include "server/gameplay/hooks.h"
#include "server/world/world.h"

namespace throng {

class Triggers {
 public:
  Triggers(World& world, const GameContent& content, const Hooks& hooks, WorkerPool& workers);

  // Both are for any actor. The second calls the exit hooks that it still owes or is owed.
  void Add(ActorId actor);
  void Remove(ActorId gone);

  void Step();
  // As far as the hooks have been told.
  std::vector<ActorId> ActorsIn(ActorId trigger) const;

 private:
  // A trigger that has moved goes into the tree once it has been still for this long. A tree of more than a
  // few is made anew no more often than that.
  static constexpr int kFramesToRest = kFramesPerSecond;
  static constexpr size_t kFewTriggers = 256;
  static constexpr size_t kSlotsPerPiece = 4096;

  using Pair = std::pair<ActorId, ActorId>;

  // Triggers and the actors in them, to be looked up from either side.
  struct Pairs {
    std::set<Pair> by_trigger;
    std::set<Pair> by_actor;

    // Returns whether that is news.
    bool Set(ActorId trigger, ActorId actor, bool is_in);
    static std::vector<ActorId> Of(const std::set<Pair>& pairs, ActorId first);
  };

  struct Volume {
    const TriggerShape* shape = nullptr;
    Pose pose;
    FrameNumber moved_on;
  };

  struct Seen {
    ActorId actor;
    Vec3 position;
    Word teleports = 0;
    int triggers = 0;  // that it is in
  };

  struct Crossing {
    ActorId trigger;
    ActorId actor;
    bool enters = false;
  };

  // What a range of slots has on this frame.
  struct Moves {
    std::vector<ActorId> triggers;
    std::vector<std::pair<Seen, Seen>> near_triggers;  // before and after
  };

  Moves FindMoves(size_t first, size_t end);
  void Search();
  void SearchFromActor(const Seen& before, const Seen& now);
  void SearchFromTrigger(ActorId trigger, const Volume& volume);
  void RebuildTree();
  Box BoxAround(const Volume& volume) const;
  bool Touches(ActorId trigger, ActorId actor, Vec3 from, Vec3 to) const;
  bool SetFound(ActorId trigger, ActorId actor, bool is_in);
  void Note(ActorId trigger, ActorId actor, bool is_in);
  void Report(const Crossing& crossing);

  World& world_;
  std::span<const TypeTraits> traits_;
  const Hooks& hooks_;
  WorkerPool& workers_;
  int32_t widest_ = 0;
  int32_t tallest_ = 0;
  std::map<ActorId, Volume> volumes_;
  std::set<ActorId> restless_;  // those that the tree has not, or has in the wrong place
  BoxTree tree_;
  std::vector<std::pair<ActorId, Box>> in_tree_;
  std::vector<Seen> seen_;  // by slot
  Pairs found_;
  Pairs told_;
  std::deque<Crossing> untold_;
};

}  // namespace throng
