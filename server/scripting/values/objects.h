// The Lua objects that stand for actors, their components and abilities, and clients. Each is made when a
// script first meets it and kept until its subject is gone, so it can be a key and hold the script's own
// fields.
#pragma once

#include <map>
#include <vector>

#include "server/frame/commands.h"
#include "server/scripting/binding.h"
#include "server/world/world.h"

namespace throng {

// An actor, or one of its components.
struct Part {
  static constexpr const char* kClass = "Actor";

  ActorId actor;
  TypeId type{};
  size_t index = 0;  // 0 is the actor itself, and the components follow

  auto operator<=>(const Part&) const = default;
};

// One ability of one actor.
struct ScriptAbility {
  static constexpr const char* kClass = "Ability";

  ActorId actor;
  AbilityId ability{};
};

struct ScriptClient {
  static constexpr const char* kClass = "Client";

  PlayerId player;
  int64_t number = 0;  // in the order of joining
};

class Objects {
 public:
  explicit Objects(const World& world) : world_(world) {}

  // Nil for an actor that is gone, and for the server as an owner.
  void PushActor(lua_State* lua, ActorId actor, size_t part = 0);
  void PushAbility(lua_State* lua, ScriptAbility ability);
  void PushClient(lua_State* lua, PlayerId player);

  void Admit(PlayerId player, std::shared_ptr<const Account> account) {
    clients_[player] = {++joins_, std::move(account)};
  }
  // Null once it has left.
  const Account* AccountOf(PlayerId player) const {
    const auto client = clients_.find(player);
    return client != clients_.end() ? client->second.account.get() : nullptr;
  }
  void Forget(ActorId actor);
  void Forget(PlayerId player) { clients_.erase(player); }

  // In the order of joining.
  std::vector<PlayerId> Clients() const;

 private:
  struct ActorObjects {
    ActorId actor;
    std::vector<Reference> parts;
    std::map<AbilityId, Reference> abilities;
  };
  struct ClientObject {
    int64_t number = 0;
    std::shared_ptr<const Account> account;
    Reference object;
  };

  ActorObjects& ObjectsOf(ActorId actor);

  const World& world_;
  std::vector<ActorObjects> actors_;  // by slot
  std::map<PlayerId, ClientObject> clients_;
  int64_t joins_ = 0;
};

// The script's own fields of the object at index 1, for the key at index 2 and the value at index 3.
int PushOwnField(lua_State* lua);
int AssignOwnField(lua_State* lua);
int IndexOwnFieldOrMethod(lua_State* lua);

}  // namespace throng
