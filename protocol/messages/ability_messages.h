// Converts the ability system's messages to and from their FlatBuffers form.
#pragma once

#include <abilities_generated.h>

#include "protocol/messages/stream_messages.h"

namespace throng {

flatbuffers::Offset<wire::AbilityRequest> PackMessage(flatbuffers::FlatBufferBuilder& out,
                                                      const AbilityRequest& m);
flatbuffers::Offset<wire::AbilityState> PackMessage(flatbuffers::FlatBufferBuilder& out,
                                                    const ability_message::AbilitiesChanged& m);
flatbuffers::Offset<wire::AbilityVerdict> PackMessage(flatbuffers::FlatBufferBuilder& out,
                                                      const ability_message::AbilityJudged& m);
flatbuffers::Offset<wire::AbilityExecution> PackMessage(flatbuffers::FlatBufferBuilder& out,
                                                        const ability_message::AbilityExecuted& m);

flatbuffers::Offset<wire::AbilitySignal> PackMessage(flatbuffers::FlatBufferBuilder& out,
                                                     const ability_message::AbilitySignalled& m);
flatbuffers::Offset<wire::Cue> PackMessage(flatbuffers::FlatBufferBuilder& out,
                                           const ability_message::CueFired& m);

std::optional<AbilityRequest> UnpackMessage(const wire::AbilityRequest& m);
ability_message::AbilitiesChanged UnpackMessage(const wire::AbilityState& m);
std::optional<ability_message::AbilityJudged> UnpackMessage(const wire::AbilityVerdict& m);
std::optional<ability_message::AbilityExecuted> UnpackMessage(const wire::AbilityExecution& m);

ability_message::AbilitySignalled UnpackMessage(const wire::AbilitySignal& m);
ability_message::CueFired UnpackMessage(const wire::Cue& m);

}  // namespace throng
