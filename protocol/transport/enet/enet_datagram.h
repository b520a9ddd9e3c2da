// Looks into a datagram before ENet does. ENet charges a peer only for payload bytes, and will hoard much
// more than that for commands that Throng never sends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "protocol/transport/enet/enet_inbox.h"

namespace throng {

struct EnetDatagram {
  uint16_t peer = 0;  // the receiver's number for the sender
  uint8_t session = 0;
  size_t commands = 0;
  size_t acknowledgements = 0;  // among those
  bool has_reliable = false;
  std::optional<uint32_t> connect_id;  // of its connect command
  bool is_foreign = false;             // it has a command that is not Throng's, or a message that is too long
  std::span<uint8_t> body;

  // How far its reliable messages run ahead of this one.
  int LeadOver(uint16_t delivered) const;

  // Moves its unreliable messages to the inbox, and closes the gaps. Returns how many bytes shorter it is.
  size_t MoveUnreliable(PeerId sender, EnetInbox& inbox) const;
};

// Nothing if it has no header, or is compressed. The connecting side picks the MTU, and a host's own is
// ignored. So this lowers it in place: the answer then carries it back, and both sides keep to it.
std::optional<EnetDatagram> InspectDatagram(std::span<uint8_t> bytes, size_t max_message_bytes);

}  // namespace throng
