// Finds whom each swing hits, among the actors as the attacker saw them, and deals the damage.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "server/gameplay/ability_components.h"
#include "server/gameplay/movement/bodies.h"

namespace throng {

class Melee {
 public:
  // What a client draws lies between frames, and its positions are rounded.
  static constexpr int32_t kTolerance = FromMetres(0.1);
  // Hits wait if the hooks have had their budget. Beyond this many sweeps, or this many targets of them
  // all, they are lost.
  static constexpr size_t kMaxWaitingSweeps = size_t{1} << 16;
  static constexpr size_t kMaxWaitingTargets = size_t{1} << 22;

  Melee(World& world, const Bodies& bodies, AbilityComponents& components, const Hooks& hooks,
        int max_rewind_frames);

  // Takes every frame. The past is the frames that replication has too, so nothing is copied, and no more of
  // them are kept than can be rewound to.
  void Remember(std::shared_ptr<const Frame> frame);

  // All swings of a step are found before any lands, so two that cross both hit.
  void Sweep(std::span<const MontageStep> montage_steps);
  void Land();

 private:
  struct Swing {
    PlayKey key{};
    int hits_left = 0;
    std::vector<ActorId> touched;  // in order
  };

  // Those whom one step of a swing was the first to touch. Any of them may refuse its hit, so all wait.
  struct Contacts {
    std::shared_ptr<Swing> swing;
    Hit hit;                       // but for its target
    std::vector<ActorId> targets;  // the nearest last
  };

  void Sweep(const MontageStep& montage_step, const AttackDefinition& attack,
             const std::shared_ptr<Swing>& swing);
  size_t PlaceOfFrame(int64_t lag) const;
  bool IsSeenAhead(const Frame& frame, Slot slot) const;
  Vec3 PositionSeen(ActorId actor, size_t place) const;
  bool CanBeHit(ActorId actor, const AttackDefinition& attack) const;
  bool Land(const Hit& hit);

  World& world_;
  const Bodies& bodies_;
  AbilityComponents& components_;
  const Hooks& hooks_;
  size_t frames_kept_;
  int32_t widest_ = MovementTuning{}.radius;
  int32_t tallest_ = MovementTuning{}.height;
  std::deque<std::shared_ptr<const Frame>> past_;  // oldest first
  std::map<Slot, std::shared_ptr<Swing>> swings_;  // each attacker's last
  std::deque<Contacts> waiting_;
  size_t waiting_targets_ = 0;
};

}  // namespace throng
