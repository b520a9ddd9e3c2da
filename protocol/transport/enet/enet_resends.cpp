#include "protocol/transport/enet/enet_resends.h"

#include <enet/time.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "protocol/transport/transport.h"

namespace throng {
namespace {

constexpr uint32_t kIntervalMs = EnetResends::kInterval.count() / 1000;

// Each side acknowledges once a frame.
constexpr uint32_t kAcknowledgementDelayMs = 2 * 1000 / kFramesPerSecond;

// For a ping, which holds nothing up, and for whatever goes to an address that is not proved.
constexpr uint32_t kIdleWaitMs = ENET_PEER_PING_INTERVAL;

// Before the first message and after the last, one small command holds everything up.
constexpr uint32_t kHalfOpenWaitMs = 200;

constexpr uint32_t kFewBytes = kMaxDatagramBytes;

ENetOutgoingCommand& CommandAt(ENetListNode* node) { return *reinterpret_cast<ENetOutgoingCommand*>(node); }

// Later versions of ENet queue reliable messages apart.
ENetList& ResendQueue(auto& peer) {
  if constexpr (requires { peer.outgoingSendReliableCommands; }) return peer.outgoingSendReliableCommands;
  return peer.outgoingCommands;
}

// Each command that times out goes to the front of the queue. Behind a full window the oldest, for which all
// the others wait, would thus go last.
void SortResends(ENetList& queue) {
  std::vector<ENetListNode*> resends;
  ENetListNode* rest = queue.sentinel.next;
  for (; rest != &queue.sentinel && CommandAt(rest).sendAttempts > 0; rest = rest->next)
    resends.push_back(rest);
  if (resends.size() < 2) return;

  const auto order = [first = CommandAt(resends.front()).reliableSequenceNumber](ENetListNode* node) {
    const ENetOutgoingCommand& command = CommandAt(node);
    return std::pair(command.packet != nullptr, static_cast<int16_t>(command.reliableSequenceNumber - first));
  };
  std::ranges::stable_sort(resends, {}, order);
  resends.push_back(rest);
  ENetListNode* previous = &queue.sentinel;
  for (ENetListNode* node : resends) {
    node->previous = previous;
    previous = previous->next = node;
  }
}

}  // namespace

void EnetResends::Adjust(ENetPeer& peer, uint32_t enet_time, bool is_proved) {
  // Silence is judged above the transport, by authentic messages.
  enet_peer_timeout(&peer, UINT16_MAX, UINT32_MAX, UINT32_MAX);
  if (peer.lastReceiveTime != 0) BoundRoundTrip(peer);
  uint32_t least_wait = peer.roundTripTime + 4 * peer.roundTripTimeVariance + kAcknowledgementDelayMs;
  // A handshake has few round trips to measure, and one stall spoils them. So little is cheap to repeat.
  if (peer.reliableDataInTransit < kFewBytes) least_wait = std::min(least_wait, kIdleWaitMs);
  if (kbit_per_second_ > 0) {
    // ENet lets one datagram through any window, so below that it is the wait that keeps the rate.
    const uint64_t window = uint64_t{kbit_per_second_} * (peer.roundTripTime + kAcknowledgementDelayMs) / 8;
    peer.windowSize = static_cast<uint32_t>(std::min<uint64_t>(window, kMaxReliableBytesInFlight));
    least_wait = std::max<uint32_t>(least_wait, kMaxDatagramBytes * 8 / kbit_per_second_);
  }
  const bool sets_waits = std::exchange(was_heard_, false) || is_proved;

  // ENet frees the channels of a peer that disconnects.
  const bool is_half_open = peer.channels == nullptr || peer.channels[0].incomingReliableSequenceNumber == 0;

  // ENet's own deadline is only that of the oldest command, and is lost when its clock steps back.
  const uint32_t interval = enet_time - std::exchange(adjusted_at_, enet_time);
  uint32_t soonest = UINT32_MAX;
  ENetList& unacknowledged = peer.sentReliableCommands;
  for (ENetListNode* node = unacknowledged.sentinel.next; node != &unacknowledged.sentinel;
       node = node->next) {
    ENetOutgoingCommand& sent = CommandAt(node);
    const bool is_ping =
        (sent.command.header.command & ENET_PROTOCOL_COMMAND_MASK) == ENET_PROTOCOL_COMMAND_PING;
    const uint32_t wait = std::max(least_wait, is_ping || !is_proved ? kIdleWaitMs : 0);
    if (sets_waits) sent.roundTripTimeout = is_half_open && !is_ping ? kHalfOpenWaitMs : wait;
    const uint32_t age = ENET_TIME_DIFFERENCE(enet_time, sent.sentTime);
    if (sent.sendAttempts > 1 && age <= interval) resent_bytes_ += sent.fragmentLength;
    soonest = std::min(soonest, sent.roundTripTimeout - std::min(sent.roundTripTimeout, age));
  }
  if (soonest != UINT32_MAX) peer.nextTimeout = enet_time + soonest;
  SortResends(ResendQueue(peer));
}

// ENet takes an acknowledgement that waited out a stall, or that spans a step of its clock, for a slow path.
// But a round trip grows no faster than time passes.
void EnetResends::BoundRoundTrip(ENetPeer& peer) {
  peer.roundTripTime = round_trip_ms_ = std::min(peer.roundTripTime, round_trip_ms_ + kIntervalMs);
  peer.roundTripTimeVariance = variance_ms_ =
      std::min(peer.roundTripTimeVariance, variance_ms_ + kIntervalMs / 4);
}

}  // namespace throng
