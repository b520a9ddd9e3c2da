// Finds whom each swing or shot hits, among the actors as the attacker saw them, and deals the damage.
#pragma once

#include <deque>
#include <memory>
#include <span>
#include <vector>

#include "server/gameplay/ability_components.h"
#include "server/gameplay/combat/rays.h"
#include "server/gameplay/movement/bodies.h"

namespace throng {

class Attacks {
 public:
  // Hits wait if the hooks have had their budget. Beyond this many sweeps, or this many targets of them
  // all, they are lost.
  static constexpr size_t kMaxWaitingSweeps = size_t{1} << 16;
  static constexpr size_t kMaxWaitingTargets = size_t{1} << 22;

  Attacks(World& world, const Bodies& bodies, const History& history, Rays& rays,
          AbilityComponents& components, const Hooks& hooks, WorkerPool& workers)
      : world_(world),
        bodies_(bodies),
        history_(history),
        rays_(rays),
        components_(components),
        hooks_(hooks),
        workers_(workers) {}

  // All swings of a step are found before any lands, so two that cross both hit.
  void Sweep(std::span<const MontageStep> montage_steps);
  void Land();

  void ListRevisions(RevisionSet& used) const;
  // The hits that wait, and go by none of these.
  void DropOthers(const RevisionSet& kept);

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
    Revision revision{};
  };

  // One step of a swing that may still hit.
  struct Stroke {
    const MontageStep* step = nullptr;
    const AttackDefinition* attack = nullptr;
    std::shared_ptr<Swing> swing;
    std::vector<ActorId> targets;
  };

  std::vector<Stroke> ListStrokes(std::span<const MontageStep> montage_steps);
  void Enqueue(Stroke stroke);
  // Both give the nearest first.
  std::vector<ActorId> FindInShape(const MontageStep& montage_step, const AttackDefinition& attack,
                                   const Swing& swing) const;
  std::vector<ActorId> FindOnRay(const MontageStep& montage_step, const AttackDefinition& attack);
  bool CanBeHit(ActorId actor, const AttackDefinition& attack) const;
  bool Land(const Hit& hit, Revision by);

  World& world_;
  const Bodies& bodies_;
  const History& history_;
  Rays& rays_;
  AbilityComponents& components_;
  const Hooks& hooks_;
  WorkerPool& workers_;

  std::vector<std::shared_ptr<Swing>> swings_;  // each attacker's last, by slot
  std::deque<Contacts> waiting_;
  size_t waiting_targets_ = 0;
};

}  // namespace throng
