// Turns the options of Throng.Request into HTTP, so that no text of a script's or a player's can change where
// it goes.
#pragma once

#include "server/content/backend_messages.h"
#include "server/scripting/binding.h"

namespace throng {

// All but the number and the service.
BackendRequest CheckRequestOptions(lua_State* lua, int index);

}  // namespace throng
