#include "protocol/transport/enet/enet_datagram.h"

#include <enet/enet.h>

#include <algorithm>
#include <cstring>

#include "protocol/transport/transport.h"

namespace throng {
namespace {

// Of any but a message's last, at ENet's smallest MTU.
constexpr uint32_t kMinFragmentBytes = 512;

int KindOf(const ENetProtocol& command) { return command.header.command & ENET_PROTOCOL_COMMAND_MASK; }

size_t PayloadBytes(const ENetProtocol& command) {
  switch (KindOf(command)) {
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE: return ENET_NET_TO_HOST_16(command.sendReliable.dataLength);
    case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT: return ENET_NET_TO_HOST_16(command.sendFragment.dataLength);
    case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED:
      return ENET_NET_TO_HOST_16(command.sendUnsequenced.dataLength);
    default: return 0;
  }
}

bool IsReliableMessage(const ENetProtocol& command) {
  return KindOf(command) == ENET_PROTOCOL_COMMAND_SEND_RELIABLE ||
         KindOf(command) == ENET_PROTOCOL_COMMAND_SEND_FRAGMENT;
}

// It stops where ENet does, at a command that is unknown or cut short.
void ForEachCommand(std::span<uint8_t> body, const auto& visit) {
  while (!body.empty() && (body[0] & ENET_PROTOCOL_COMMAND_MASK) < ENET_PROTOCOL_COMMAND_COUNT) {
    const size_t size = enet_protocol_command_size(body[0]);
    if (size == 0 || size > body.size()) return;
    ENetProtocol command{};
    std::memcpy(&command, body.data(), size);
    visit(command, body.first(size));
    body = body.subspan(std::min(size + PayloadBytes(command), body.size()));
  }
}

bool IsForeign(const ENetProtocol& command, size_t max_message_bytes) {
  if (KindOf(command) == ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE ||
      KindOf(command) == ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT)
    return true;
  if (IsReliableMessage(command) && command.header.channelID != static_cast<uint8_t>(Channel::kEvents))
    return true;
  if (KindOf(command) != ENET_PROTOCOL_COMMAND_SEND_FRAGMENT) return false;
  const uint32_t length = ENET_NET_TO_HOST_32(command.sendFragment.totalLength);
  return length > max_message_bytes ||
         ENET_NET_TO_HOST_32(command.sendFragment.fragmentCount) > length / kMinFragmentBytes + 1;
}

}  // namespace

int EnetDatagram::LeadOver(uint16_t delivered) const {
  int lead = 0;
  ForEachCommand(body, [&](const ENetProtocol& command, std::span<uint8_t> /*bytes*/) {
    if (!IsReliableMessage(command)) return;
    const uint16_t number = KindOf(command) == ENET_PROTOCOL_COMMAND_SEND_FRAGMENT
                                ? command.sendFragment.startSequenceNumber
                                : command.header.reliableSequenceNumber;
    lead = std::max<int>(lead, static_cast<int16_t>(ENET_NET_TO_HOST_16(number) - delivered));
  });
  return lead;
}

// What follows a command that ENet would stop at is dropped too.
size_t EnetDatagram::MoveUnreliable(PeerId sender, EnetInbox& inbox) const {
  size_t kept = 0;
  ForEachCommand(body, [&](const ENetProtocol& command, std::span<uint8_t> place) {
    const size_t size = place.size() + PayloadBytes(command);
    const std::span<uint8_t> rest = body.subspan(place.data() - body.data());
    if (size > rest.size()) return;
    if (KindOf(command) != ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED) {
      std::memmove(&body[kept], rest.data(), size);
      kept += size;
    } else if (command.header.channelID < kChannelCount) {
      inbox.Add(sender, static_cast<Channel>(command.header.channelID),
                rest.first(size).subspan(place.size()));
    }
  });
  return body.size() - kept;
}

std::optional<EnetDatagram> InspectDatagram(std::span<uint8_t> bytes, size_t max_message_bytes) {
  if (bytes.size() < sizeof(ENetProtocolHeader)) return std::nullopt;
  const unsigned header = unsigned{bytes[0]} << 8 | bytes[1];
  if ((header & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED) != 0) return std::nullopt;
  const bool timed = (header & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME) != 0;
  EnetDatagram datagram{
      .peer = static_cast<uint16_t>(header & ENET_PROTOCOL_MAXIMUM_PEER_ID),
      .session = static_cast<uint8_t>((header & ENET_PROTOCOL_HEADER_SESSION_MASK) >>
                                      ENET_PROTOCOL_HEADER_SESSION_SHIFT),
      .body = bytes.subspan(timed ? sizeof(ENetProtocolHeader) : offsetof(ENetProtocolHeader, sentTime))};
  ForEachCommand(datagram.body, [&](ENetProtocol& command, std::span<uint8_t> place) {
    ++datagram.commands;
    datagram.acknowledgements += KindOf(command) == ENET_PROTOCOL_COMMAND_ACKNOWLEDGE ? 1 : 0;
    datagram.has_reliable |= IsReliableMessage(command);
    datagram.is_foreign |= IsForeign(command, max_message_bytes);
    if (KindOf(command) != ENET_PROTOCOL_COMMAND_CONNECT) return;
    datagram.connect_id = uint32_t{command.connect.connectID};
    if (ENET_NET_TO_HOST_32(command.connect.mtu) > kMaxDatagramBytes)
      command.connect.mtu = ENET_HOST_TO_NET_32(kMaxDatagramBytes);
    std::memcpy(place.data(), &command, place.size());
  });
  return datagram;
}

}  // namespace throng
