// `pairs`, `next` and `tostring` that show no hash order and no address, so that a run can be repeated.
#pragma once

#include "server/scripting/binding.h"

namespace throng {

// A table that keeps its values elsewhere has a function of this name in its metatable, which stands in for
// `next`.
inline constexpr const char* kNextMetafield = "__next";

// Keys come as numbers, strings, booleans, Throng's objects, and then tables and functions, oldest first.
int OrderedPairs(lua_State* lua);
int OrderedNext(lua_State* lua);

// Pushes the value as `tostring` gives it.
std::string_view PushDescription(lua_State* lua, int index);

}  // namespace throng
