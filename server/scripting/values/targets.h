// A target handle in Lua: a table of Actors, Locations and Directions, with accessors.
#pragma once

#include "common/abilities/definitions.h"
#include "common/abilities/target.h"
#include "server/scripting/binding.h"

namespace throng {

void OpenTargets(lua_State* lua);
void PushTarget(lua_State* lua, const TargetHandle& target);

// Such a table, nil, an actor, or a Vector, which is a direction or a location as the targeting has it.
TargetHandle CheckTargetHandle(lua_State* lua, int index, Targeting targeting);

}  // namespace throng
