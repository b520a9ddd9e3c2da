// The messages of the three levels share packets, so that a frame's state pays for one seal. Each has a head:
//   level 2 bits, counting from the foreground; is_last 1; and the size in 13, or if it is last 5 zeros
#pragma once

#include <optional>
#include <vector>

#include "common/base/ids.h"
#include "protocol/transport/transport.h"

namespace throng {

inline constexpr Channel kStateChannel = Channel::kForeground;
inline constexpr size_t kMaxStateHeadBytes = 2;

constexpr bool IsState(Channel channel) {
  return channel >= Channel::kForeground && channel <= Channel::kBackground;
}

// Whether one more message fits a packet that has that many bytes, with the longer head for each of its own.
constexpr bool FitsPacket(size_t packet_bytes, size_t message_bytes) {
  return packet_bytes + kMaxStateHeadBytes + message_bytes <= kMaxUnreliableBytes - kMaxSealBytes;
}

struct StateMessage {
  Channel channel{};
  Bytes bytes;
};

inline void AppendToPacket(StateMessage message, bool is_last, std::vector<uint8_t>& packet) {
  const size_t head =
      (IndexOf(message.channel) - IndexOf(kStateChannel)) | (is_last ? 4 : message.bytes.size() << 3);
  packet.push_back(static_cast<uint8_t>(head));
  if (!is_last) packet.push_back(static_cast<uint8_t>(head >> 8));
  packet.insert(packet.end(), message.bytes.begin(), message.bytes.end());
}

// Takes the first message off a packet. Nothing if that is malformed.
inline std::optional<StateMessage> TakeFromPacket(Bytes& packet) {
  BitReader in(packet);
  const auto channel = static_cast<Channel>(IndexOf(kStateChannel) + in.Get(2));
  const bool is_last = in.GetFlag();
  const Bytes bytes = in.GetAligned(is_last ? in.BytesLeft() : in.Get(13));
  if (!in.Ok() || !IsState(channel)) return std::nullopt;
  packet = packet.last(in.BytesLeft());
  return StateMessage{channel, bytes};
}

}  // namespace throng
