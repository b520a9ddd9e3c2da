// The true ability component of each actor. Every change goes through here, so that viewers get the
// attributes and tags, the owner gets the state, and the game's hooks hear of it.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "common/abilities/ability_component.h"
#include "common/movement/movement_change.h"
#include "server/gameplay/hooks.h"
#include "server/world/world.h"

namespace throng {

class AbilityComponents {
 public:
  AbilityComponents(World& world, const Hooks& hooks) : world_(world), hooks_(hooks) {}

  // Gives a new actor what its type lists.
  void HandOutKit(ActorId actor);

  const AbilityComponent& Of(ActorId actor) { return HolderOf(actor).component; }

  // The hooks that this leads to may destroy the actor.
  void Change(ActorId actor, const std::function<void(AbilityComponent&)>& change);

  // The same, for a change that the owner makes for itself, and so is not told of.
  void ChangeUntold(ActorId actor, const std::function<void(AbilityComponent&)>& change);
  // The owner plays the montage for itself, so it is not told.
  void SetWindows(ActorId actor, const Windows& windows);

  // An ability stays granted until each grant has been revoked by its own source.
  void Grant(ActorId actor, AbilityId ability, const std::string& source = {});
  void Revoke(ActorId actor, AbilityId ability, const std::string& source = {});

  // Returns false if the actor is immune.
  bool ApplyEffect(ActorId actor, EffectId effect, const EffectCause& cause);

  // With their cues.
  void ApplyEffects(ActorId actor, const std::vector<EffectId>& effects, const EffectCause& cause);

  // `request` is the owner's that applied the effect, if any.
  void FireCue(ActorId actor, EffectId effect, ActorId source, uint32_t request = 0);

  // Has the next state say that it includes this request of the owner's.
  void Answer(ActorId actor, uint32_t request) { HolderOf(actor).answered = request; }

  // Runs the effects' periods and ends. The owner does that for itself, so it is not told.
  void Tick();
  // As AbilityComponent::Retune, for every actor.
  void Retune(Revision before);
  // For a body that took a tuning a few steps after its component, when a script had set an attribute back.
  void RepeatLinkedAttributes();
  void ListRevisions(RevisionSet& used) const;
  void SendToOwners();
  // For an owner that may have missed the state.
  void SendAgain(ActorId actor);

  // For actors that are about to change. A component is several blocks of memory, and in a large world
  // fetching them one after the other takes longer than the change.
  void PrefetchAll(std::span<const ActorId> actors) const;

  // With that, for what on_change will read.
  std::function<void(std::span<const ActorId>)> on_prefetch;
  // After each change, before the game's hooks.
  std::function<void(ActorId)> on_change = [](ActorId) {};
  // And before that, for an actor whose movement follows its component: as it was, and as it is.
  std::function<void(ActorId, const MovementSources&, const MovementSources&)> on_movement;

 private:
  struct Holder {
    ActorId actor;
    AbilityComponent component;
    std::map<std::pair<AbilityId, std::string>, int> grants;
    uint32_t answered = 0;
    TickNumber scheduled = kNeverTick;

    // As the hooks last heard them.
    std::vector<Amount> attributes;
    TagSet tags;
    std::optional<MovementSources> movement;
  };

  bool Has(ActorId actor) const {
    return actor.slot < holders_.size() && holders_[actor.slot] && holders_[actor.slot]->actor == actor;
  }
  Holder& HolderOf(ActorId actor);
  void Publish(Holder& holder);
  void Settle(ActorId actor);

  World& world_;
  const Hooks& hooks_;
  std::vector<std::unique_ptr<Holder>> holders_;  // by slot
  std::set<std::pair<TickNumber, ActorId>> schedule_;
  std::set<ActorId> untold_;
};

}  // namespace throng
