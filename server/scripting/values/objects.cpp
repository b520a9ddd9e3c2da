#include "server/scripting/values/objects.h"

#include <algorithm>

namespace throng {

Objects::ActorObjects& Objects::ObjectsOf(ActorId actor) {
  if (actor.slot >= actors_.size()) actors_.resize(actor.slot + 1U);
  ActorObjects& objects = actors_[actor.slot];
  if (objects.actor != actor)
    objects = {actor, std::vector<Reference>(world_.TypeOf(actor).components.size() + 1)};
  return objects;
}

void Objects::PushAbility(lua_State* lua, ScriptAbility ability) {
  if (!world_.Contains(ability.actor)) return PushObject(lua, ability, 1);
  Reference& object = ObjectsOf(ability.actor).abilities[ability.ability];
  if (!object) {
    PushObject(lua, ability, 1);
    object = Reference(lua);
  }
  object.Push(lua);
}

void Objects::PushActor(lua_State* lua, ActorId actor, size_t part) {
  if (!world_.Contains(actor)) return lua_pushnil(lua);
  ActorObjects& objects = ObjectsOf(actor);
  if (!objects.parts[part]) {
    PushObject(lua, Part{actor, world_.TypeIdOf(actor), part}, 1);
    objects.parts[part] = Reference(lua);
  }
  objects.parts[part].Push(lua);
}

void Objects::PushClient(lua_State* lua, PlayerId player) {
  const auto client = clients_.find(player);
  if (client == clients_.end()) return lua_pushnil(lua);
  if (!client->second.object) {
    PushObject(lua, ScriptClient{player, client->second.number}, 1);
    client->second.object = Reference(lua);
  }
  client->second.object.Push(lua);
}

void Objects::Forget(ActorId actor) {
  if (actor.slot < actors_.size()) actors_[actor.slot] = {};
}

std::vector<PlayerId> Objects::Clients() const {
  std::vector<std::pair<int64_t, PlayerId>> numbered;
  numbered.reserve(clients_.size());
  for (const auto& [player, client] : clients_) numbered.emplace_back(client.number, player);
  std::ranges::sort(numbered);
  std::vector<PlayerId> players(numbered.size());
  std::ranges::transform(numbered, players.begin(), [](const auto& entry) { return entry.second; });
  return players;
}

int PushOwnField(lua_State* lua) {
  if (lua_getiuservalue(lua, 1, 1) == LUA_TNIL) return LUA_TNIL;
  lua_pushvalue(lua, 2);
  return lua_rawget(lua, -2);
}

int IndexOwnFieldOrMethod(lua_State* lua) {
  if (PushOwnField(lua) != LUA_TNIL) return 1;
  lua_pushvalue(lua, 2);
  lua_rawget(lua, lua_upvalueindex(1));
  return 1;
}

int AssignOwnField(lua_State* lua) {
  if (lua_getiuservalue(lua, 1, 1) == LUA_TNIL) {
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_setiuservalue(lua, 1, 1);
  }
  lua_pushvalue(lua, 2);
  lua_pushvalue(lua, 3);
  lua_rawset(lua, -3);
  return 0;
}

}  // namespace throng
