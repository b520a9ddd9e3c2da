// Where the simulation calls a game's own logic. Each hook does nothing until the script host sets it.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "common/abilities/definitions.h"
#include "common/collision/casts.h"
#include "common/combat/attack.h"
#include "common/values/edit.h"
#include "server/frame/commands.h"
#include "server/gameplay/script_scheduler.h"

namespace throng {

enum class EndReason : uint8_t { kDestroyed, kOwnerLeft, kMapUnloaded };

// Whatever it leaves out is as the game's files have it.
struct PawnChoice {
  bool has_pawn = true;
  std::optional<TypeId> type;
  std::optional<Vec3> position;  // with no pawn, of the view's origin
  std::optional<Angle> yaw;
  Record values;
};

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

  // In this order. The pawn begins play before `join`, and the player's actors end it after `leave`. A player
  // that either of the first two refuses gets only the last. A refusal from `admit` is the text for the
  // player.
  std::function<std::optional<std::string>(PlayerId, const std::shared_ptr<const Account>&)> admit =
      [](const auto&...) { return std::nullopt; };
  std::function<std::optional<PawnChoice>(PlayerId)> choose_pawn = [](PlayerId) { return PawnChoice{}; };
  Hook<PlayerId> join;
  Hook<PlayerId> suspend;
  Hook<PlayerId> resume;
  Hook<PlayerId, DisconnectReason> leave;
  Hook<PlayerId> forget;
  Hook<const Error&> pawn_failed;  // to spawn as it was chosen

  Hook<ActorId> begin_play;
  Hook<ActorId, EndReason> end_play;
  Hook<ActorId, RpcId, PlayerId, const List&> call;
  Hook<ActorId, AttributeId, Amount, ActorId> attribute_changed;  // from this, and by whom
  Hook<ActorId, TagId, bool> tag_changed;
  Hook<ActorId, const std::string&, const std::string&> montage_event;  // its name, and the montage's
  Hook<ActorId, ActorId, bool> trigger;                                 // who has entered it, or left
  Hook<ActorId, const RayHit&, ActorId> impact;  // of a projectile, and who launched that
  Hook<ActorId, bool> move_end;                  // and whether it has arrived
  Hook<ActorId> fall;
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

  // Whatever calls the hooks over and over takes a ScriptBudget of this.
  mutable ScriptScheduler scheduler;
};

}  // namespace throng
