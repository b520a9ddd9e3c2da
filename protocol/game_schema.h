// Converts a game definition and its values to and from their FlatBuffers form.
#pragma once

#include <game_generated.h>

#include "common/game.h"

namespace throng {

inline auto PackBytes(flatbuffers::FlatBufferBuilder& builder, std::string_view bytes) {
  return builder.CreateVector(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}
inline std::string_view UnpackBytes(const flatbuffers::Vector<uint8_t>& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

flatbuffers::Offset<wire::Game> PackGame(flatbuffers::FlatBufferBuilder& builder, const GameDefinition& game);
Result<GameDefinition> UnpackGame(const wire::Game& game);

}  // namespace throng
