// Where the simulation calls a game's own logic. Each hook does nothing until the script host sets it.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "common/abilities/definitions.h"
#include "common/combat/attack.h"
#include "common/values/edit.h"
#include "server/frame/commands.h"
#include "server/gameplay/script_scheduler.h"

namespace throng {

enum class EndReason : uint8_t { kDestroyed, kOwnerLeft, kMapUnloaded };

struct Hit {
  ActorId attacker;
  ActorId target;
  const AttackDefinition* attack = nullptr;
  Amount power = kAmountOfOne;  // what its charge multiplies the damage by
};

struct Hooks {
  template <class... Arguments>
  struct Hook : std::function<void(Arguments...)> {
    Hook() : std::function<void(Arguments...)>([](Arguments...) {}) {}
    using std::function<void(Arguments...)>::operator=;
  };

  // In this order. The pawn begins play between the first two, and the client's actors end it between the
  // last two. A client that the first refuses gets only the last.
  std::function<bool(ConnectionId, const std::shared_ptr<const Account>&)> admit = [](const auto&...) {
    return true;
  };
  Hook<ConnectionId> join;
  Hook<ConnectionId> leave;
  Hook<ConnectionId> dismiss;

  Hook<ActorId> begin_play;
  Hook<ActorId, EndReason> end_play;
  Hook<ActorId, RpcId, ConnectionId, const List&> call;
  Hook<ActorId, AttributeId, Amount> attribute_changed;  // from this
  Hook<ActorId, TagId, bool> tag_changed;
  Hook<ActorId, const std::string&, const std::string&> montage_event;  // its name, and the montage's
  Hook<> tick;

  // Returns one of the type's variants.
  std::function<TypeId(TypeId, const Record&)> choose_components = [](TypeId type, const Record&) {
    return type;
  };

  // After an owner's write and before anyone hears of it. False applies `undo`.
  std::function<bool(ActorId, PropertyId, const Edit& undo)> review_write = [](ActorId, PropertyId,
                                                                               const Edit&) { return true; };

  // Returns what the damage is multiplied by, or nothing if the hit does not land.
  std::function<std::optional<Amount>(const Hit&)> judge_hit = [](const Hit& hit) { return hit.power; };

  // Whatever calls the hooks over and over takes an ScriptBudget of this.
  mutable ScriptScheduler scheduler;
};

}  // namespace throng
