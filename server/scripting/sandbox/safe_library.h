// Lua's standard library without files, processes, addresses or any way around the budget.
#pragma once

#include <cstdint>

#include "server/scripting/binding.h"

namespace throng {

void OpenSafeLibrary(lua_State* lua, uint64_t seed);

}  // namespace throng
