// Converts values and arguments between Lua and the rest of the server.
#pragma once

#include <optional>
#include <span>

#include "common/collision/casts.h"
#include "common/game/relevancy.h"
#include "common/values/value.h"
#include "server/scripting/binding.h"

namespace throng {

// No actor is nil, or false in an array, which cannot hold a nil.
void PushValue(lua_State* lua, const Value& value, bool in_array = false);

// It runs no Lua and raises no error.
Result<Value> ToValue(lua_State* lua, int index);

// For a script's argument: it fails the call, or charges for the work.
Value CheckValue(lua_State* lua, int index);

// The same for what will be JSON. A list may have gaps, and what came from JSON has its shape back.
Value CheckJson(lua_State* lua, int index);

// A table by name, or nil.
Record CheckRecord(lua_State* lua, int index, const std::string& what);
std::string CheckEventName(lua_State* lua, int index);
// The text for a player that is sent away. It raises no error, so that the player still goes: it stops short
// at the limit, or at a byte that is no UTF-8.
std::string FarewellAt(lua_State* lua, int index);

// An actor that is in the world. A component stands for its actor.
ActorId CheckActor(lua_State* lua, int index);
// The first argument, which must have a movement that no player steers.
ActorId CheckSteerable(lua_State* lua);
Vec3 CheckPosition(lua_State* lua, int index);
Angle CheckAngle(lua_State* lua, int index);
GroupId CheckGroup(lua_State* lua, int index);
std::optional<Priority> CheckPriority(lua_State* lua, int index);

void PushPosition(lua_State* lua, Vec3 position);
void PushHit(lua_State* lua, const RayHit& hit);

// As a list.
int GiveActors(lua_State* lua, std::span<const ActorId> actors);

}  // namespace throng
