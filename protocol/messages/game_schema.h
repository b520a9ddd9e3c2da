// Converts a game definition to and from its FlatBuffers form.
#pragma once

#include <game_generated.h>

#include "common/game/game_definition.h"

namespace throng {

flatbuffers::Offset<wire::Game> PackGame(flatbuffers::FlatBufferBuilder& builder, const GameDefinition& game);
Result<GameDefinition> UnpackGame(const wire::Game& game);

}  // namespace throng
