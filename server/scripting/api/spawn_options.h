// Reads what a script says of an actor that is to be spawned.
#pragma once

#include "server/scripting/api/options.h"
#include "server/scripting/context.h"

namespace throng {

TypeId CheckType(lua_State* lua, int index);

// The table of starting values that is on top of the stack.
Record CheckSpawnValues(lua_State* lua, TypeId type);

}  // namespace throng
