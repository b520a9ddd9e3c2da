// Converts a pawn's exact state to and from its FlatBuffers form.
#pragma once

#include <bodies_generated.h>

#include "common/movement/body.h"

namespace throng {

flatbuffers::Offset<wire::Correction> PackMessage(flatbuffers::FlatBufferBuilder& out, const Correction& m);
Correction UnpackMessage(const wire::Correction& m);

}  // namespace throng
