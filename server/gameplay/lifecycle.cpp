#include "server/gameplay/lifecycle.h"

namespace throng {

Result<ActorId> Lifecycle::Spawn(const SpawnOrder& order, const std::function<void(ActorId)>& prepare) {
  const TypeId type_id = hooks_.choose_components(order.type, order.values);
  const ActorType& type = world_.Game().Type(type_id);
  const auto writes = ResolveValues(type, order.values);
  if (!writes) return writes.GetError();

  const std::optional<ActorId> actor = world_.Spawn(type_id, order.pose, order.owner);
  if (!actor) return Error{"the world has no room for another actor", true};

  if (const Result<> added = on_spawn(*actor, order); !added) {
    world_.Destroy(*actor);
    return added.GetError();
  }
  for (const auto& [property, edit] : *writes) world_.Write(*actor, property, edit);
  bodies_.Add(*actor);
  if (prepare) prepare(*actor);
  abilities_.Components().HandOutKit(*actor);
  hooks_.begin_play(*actor);
  return *actor;
}

void Lifecycle::Destroy(ActorId actor, EndReason reason) {
  if (!world_.Contains(actor) || !ending_.insert(actor).second) return;
  abilities_.Retire(actor, [&] {
    on_ending(actor);
    hooks_.end_play(actor, reason);
  });
  ending_.erase(actor);
  for (const ActorId child : world_.ChildrenOf(actor)) std::ignore = bodies_.Attach(child, {});
  on_destroy(actor);
  world_.Destroy(actor);
}

}  // namespace throng
