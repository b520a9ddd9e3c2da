// Converts a game definition and its values to and from their FlatBuffers form.
#pragma once

#include <game_generated.h>

#include "common/game.h"

namespace throng {

// One of the two is null.
struct PackedValue {
  flatbuffers::Offset<flatbuffers::Vector<Word>> words;
  flatbuffers::Offset<flatbuffers::String> text;
};

PackedValue PackValue(flatbuffers::FlatBufferBuilder& builder, const StoredValue& value);
std::optional<StoredValue> UnpackValue(const flatbuffers::Vector<Word>* words,
                                       const flatbuffers::String* text);

flatbuffers::Offset<wire::Game> PackGame(flatbuffers::FlatBufferBuilder& builder, const GameDefinition& game);
Result<GameDefinition> UnpackGame(const wire::Game& game);

}  // namespace throng
