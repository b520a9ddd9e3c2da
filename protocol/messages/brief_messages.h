// The commonest messages of the stream, as a few bits. A FlatBuffer would make each four times as long.
#pragma once

#include "protocol/messages/stream_messages.h"

namespace throng {

// A FlatBuffer's first byte is even.
inline bool IsBrief(Bytes message) { return !message.empty() && message[0] % 2 != 0; }

// Nothing for a message that has no brief form.
std::optional<std::vector<uint8_t>> EncodeBrief(const ServerMessage& message, uint32_t serial);
std::optional<ServerMessage> DecodeBrief(Bytes bytes);
uint32_t SerialOfBrief(Bytes bytes);

}  // namespace throng
