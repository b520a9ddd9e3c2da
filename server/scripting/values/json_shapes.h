// JSON as Lua tables. What a table cannot show is kept beside it: whether it was an object, where its nulls
// were, and whole numbers beyond Lua's. So what a script leaves alone is saved as it came.
#pragma once

#include "common/values/value.h"
#include "server/scripting/binding.h"

namespace throng {

void OpenJsonShapes(lua_State* lua);

// A null is left out of an object, and is false in a list.
void PushJson(lua_State* lua, const Value& value, bool in_list = false);

bool IsFromJson(lua_State* lua, int index);

// `value` is what the table at `index` holds, with its names in order. Puts back what the script has not
// changed.
void RestoreJsonShape(lua_State* lua, int index, Value& value);

}  // namespace throng
