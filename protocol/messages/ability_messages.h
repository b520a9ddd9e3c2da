// Converts the ability system's messages to and from their FlatBuffers form.
#pragma once

#include <abilities_generated.h>

#include "protocol/messages/stream_messages.h"

namespace throng {

flatbuffers::Offset<wire::AbilityRequest> PackMessage(flatbuffers::FlatBufferBuilder& out,
                                                      const AbilityRequest& m);
flatbuffers::Offset<wire::AbilityState> PackMessage(flatbuffers::FlatBufferBuilder& out,
                                                    const news::AbilitiesChanged& m);
flatbuffers::Offset<wire::AbilityVerdict> PackMessage(flatbuffers::FlatBufferBuilder& out,
                                                      const news::AbilityJudged& m);
flatbuffers::Offset<wire::AbilityExecution> PackMessage(flatbuffers::FlatBufferBuilder& out,
                                                        const news::AbilityExecuted& m);
flatbuffers::Offset<wire::AbilityEnd> PackMessage(flatbuffers::FlatBufferBuilder& out,
                                                  const news::AbilityEnded& m);
flatbuffers::Offset<wire::AbilitySignal> PackMessage(flatbuffers::FlatBufferBuilder& out,
                                                     const news::AbilitySignalled& m);
flatbuffers::Offset<wire::Cue> PackMessage(flatbuffers::FlatBufferBuilder& out, const news::CueFired& m);

std::optional<AbilityRequest> UnpackMessage(const wire::AbilityRequest& m);
news::AbilitiesChanged UnpackMessage(const wire::AbilityState& m);
std::optional<news::AbilityJudged> UnpackMessage(const wire::AbilityVerdict& m);
std::optional<news::AbilityExecuted> UnpackMessage(const wire::AbilityExecution& m);
news::AbilityEnded UnpackMessage(const wire::AbilityEnd& m);
news::AbilitySignalled UnpackMessage(const wire::AbilitySignal& m);
news::CueFired UnpackMessage(const wire::Cue& m);

}  // namespace throng
