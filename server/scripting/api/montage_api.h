// The arguments that say how to play a montage, which an actor and an execution both take.
#pragma once

#include "common/montages/definitions.h"
#include "server/scripting/api/options.h"

namespace throng {

// The montage's name is at index 2.
MontagePlay CheckMontagePlay(lua_State* lua, const Options& options);

}  // namespace throng
