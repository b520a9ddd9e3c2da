// What a table keeps of its own metatable when it is stored in a property: its methods and its defaults.
#pragma once

#include "common/values/value_type.h"
#include "server/scripting/binding.h"

namespace throng {

// `value` is what the table at `index` holds itself. Adds the fields of the type that it inherits, at every
// depth. It runs none of the script's functions, but may fail the call.
void AddInherited(lua_State* lua, int index, const ValueType& type, Value& value);

// Gives the table at `index` the metamethods of the built-in class, and those of its own that are left.
void OverlayClass(lua_State* lua, int index, const char* built_in);

// Gives it its own metatable back, or none.
void RestoreClass(lua_State* lua, int index);

// If the table at `index` has a metatable of its own, pushes an empty table with that metatable.
bool PushEmptyOfClass(lua_State* lua, int index, bool is_overlaid);

// For the __index of the built-in class: pushes what the table's own class has under the key.
void PushInherited(lua_State* lua);

}  // namespace throng
