#include "protocol/transport/enet/enet_transport.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <cstring>
#include <utility>

#include "common/base/ids.h"
#include "common/base/text.h"

namespace throng {
namespace {

constexpr int kMaxServicesPerReceive = 64;

constexpr size_t kPeerHeadroom = 64;

// ENet walks every peer to send. Between frames, a few unreliable messages go without that.
constexpr Duration kServiceInterval = std::chrono::milliseconds(12);

// Later versions of ENet queue reliable commands apart.
size_t WaitingCommands(auto& peer) {
  if constexpr (requires { peer.outgoingSendReliableCommands; })
    return enet_list_size(&peer.outgoingCommands) + enet_list_size(&peer.outgoingSendReliableCommands);
  return enet_list_size(&peer.outgoingCommands);
}

// ENet drops unreliable packets when the round trip grows, which is no sign of congestion. The other side can
// switch that back on at any time, so it is switched off before each send.
void DisableThrottle(ENetPeer& peer) {
  peer.packetThrottle = ENET_PEER_PACKET_THROTTLE_SCALE;
  peer.packetThrottleDeceleration = 0;
}

bool IsAt(const ENetPeer& peer, const ENetAddress& address) {
  return peer.address.host == address.host && peer.address.port == address.port;
}

// After a change of address a client may reach another of the server's sockets, and be given there the number
// that an old connection had. Only the session then keeps the old one's datagrams out of the new one. A
// server answers with one of the two sessions after the proposed one, which ENet takes from the first free
// peer.
void AvoidLiveSessions(ENetHost& host, const ENetAddress& server) {
  constexpr size_t kSessions = 4;
  const std::span peers(host.peers, host.peerCount);
  std::array<int, kSessions> clashes{};  // by the proposal
  for (const ENetPeer& peer : peers) {
    if (peer.state < ENET_PEER_STATE_CONNECTED || !IsAt(peer, server)) continue;
    clashes[(peer.outgoingSessionID + kSessions - 1) % kSessions] += 2;
    clashes[(peer.outgoingSessionID + kSessions - 2) % kSessions] += 1;
  }
  const auto free = std::ranges::find(peers, ENET_PEER_STATE_DISCONNECTED, &ENetPeer::state);
  if (free != peers.end() && std::ranges::max(clashes) > 0)
    free->outgoingSessionID = static_cast<uint8_t>(std::ranges::min_element(clashes) - clashes.begin());
}

}  // namespace

void EnetHostDeleter::operator()(ENetHost* host) const {
  enet_host_destroy(host);
  enet_deinitialize();
}

Result<EnetHost> CreateEnetHost(size_t peers, HostRole role) {
  if (peers == 0 || peers > kMaxPeersPerHost) {
    return Error{"a socket carries 1 to " + std::to_string(kMaxPeersPerHost) + " connections"};
  }
  if (enet_initialize() != 0) return Error{"cannot start ENet"};
  EnetHost host(enet_host_create(nullptr, peers, kChannelCount, 0, 0));
  if (!host) {
    enet_deinitialize();
    return Error{"cannot open a UDP socket"};
  }
  host->mtu = kMaxDatagramBytes;
  host->maximumPacketSize = kMaxClientMessageBytes + kMaxSealBytes;
  host->maximumWaitingData =
      role == HostRole::kServer ? 8 * kMaxClientMessageBytes : 2 * kMaxReliableBytesInFlight;
  enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, kWantedSocketBufferBytes);
  enet_socket_set_option(host->socket, ENET_SOCKOPT_SNDBUF, kWantedSocketBufferBytes);
  return host;
}

Result<Address> ResolveAddress(const std::string& host, uint16_t port) {
  ENetAddress address{};
  if (enet_address_set_host(&address, host.c_str()) != 0)
    return Error{"no IPv4 address for " + Quote(host), true};
  return Address{address.host, port};
}

EnetDriver StockEnetDriver() {
  // An oversized datagram makes the call fail early. That harms nothing, and others may wait behind it.
  return {[](ENetHost& host) {
            return enet_host_service(&host, nullptr, 0) < 0 ||
                   host.totalReceivedPackets >= kDatagramsPerService;
          },
          [](ENetHost& host, EnetOutbox& /*outbox*/, bool /*needs_enet*/) { enet_host_flush(&host); }};
}

EnetTransport::EnetTransport(std::vector<EnetHost> hosts, EnetDriver driver)
    : hosts_(std::move(hosts)), driver_(driver), outboxes_(hosts_.size()) {
  assert(!hosts_.empty() && hosts_.size() <= kMaxHostsOfTransport);
  for (const EnetHost& host : hosts_) {
    capacities_.push_back(std::exchange(host->peerCount, 0));
    host->intercept = Intercept;
    // A host has no other place for a pointer of ours, and ENet ignores this one while there is no
    // compressor.
    host->compressor.context = this;
  }
  notes_.resize(hosts_.size() * std::ranges::max(capacities_));
}

int EnetTransport::Intercept(ENetHost* host, ENetEvent* /*event*/) {
  return static_cast<EnetTransport*>(host->compressor.context)->Screen(*host) ? 0 : 1;
}

// Returns whether there is anything in the datagram for ENet.
bool EnetTransport::Screen(ENetHost& host) {
  const std::optional<EnetDatagram> datagram =
      InspectDatagram({host.receivedData, host.receivedDataLength}, host.maximumPacketSize);
  if (!datagram || !Accepts(host, *datagram)) return false;
  if (datagram->peer == ENET_PROTOCOL_MAXIMUM_PEER_ID) {
    next_sweep_ = {};  // the new peer has ENet's own timeout until then
    NoteRepeatedConnect(host, *datagram);
    return true;
  }
  const ENetPeer& peer = host.peers[datagram->peer];
  if (peer.state != ENET_PEER_STATE_CONNECTED || datagram->session != peer.incomingSessionID) return true;
  const size_t moved = datagram->MoveUnreliable(IdOf(served_host_, datagram->peer), inbox_);
  host.receivedDataLength -= moved;
  return moved < datagram->body.size();
}

bool EnetTransport::Accepts(const ENetHost& host, const EnetDatagram& datagram) {
  if (datagram.peer == ENET_PROTOCOL_MAXIMUM_PEER_ID)
    return datagram.connect_id && datagram.commands == 1 &&
           gate_.Allow(host.receivedAddress.host, clock_.Now());
  if (datagram.peer >= host.peerCount) return false;
  const ENetPeer& peer = host.peers[datagram.peer];
  if (peer.channels == nullptr) return !datagram.is_foreign;
  if (!IsAt(peer, host.receivedAddress)) return false;

  Notes& notes = notes_[IndexOf(IdOf(served_host_, datagram.peer))];
  if (datagram.is_foreign) notes.fault = DisconnectReason::kBadMessage;
  notes.received += static_cast<uint32_t>(host.receivedDataLength + kIpAndUdpHeaderBytes);
  notes.resends.NoteDatagram();
  const size_t commands = datagram.commands - datagram.acknowledgements * (kAcknowledgementsPerCommand - 1) /
                                                  kAcknowledgementsPerCommand;
  for (size_t i = 0; i < commands && !connects_; ++i) {
    if (!notes.commands.Admit(clock_.Now())) notes.fault = DisconnectReason::kFlooding;
  }
  const bool is_known = connects_ || notes.admitted == peer.connectID;
  return !notes.fault &&
         (!datagram.has_reliable || datagram.LeadOver(peer.channels[0].incomingReliableSequenceNumber) <=
                                        (is_known ? kMaxLead : kMaxLeadOfStranger));
}

// ENet ignores a connect that it has answered, though that says that the answer was lost.
void EnetTransport::NoteRepeatedConnect(const ENetHost& host, const EnetDatagram& connect) {
  for (const ENetPeer& peer : std::span(host.peers, host.peerCount)) {
    if (peer.state == ENET_PEER_STATE_ACKNOWLEDGING_CONNECT && peer.connectID == connect.connect_id)
      notes_[IndexOf(IdOf(served_host_, peer.incomingPeerID))].resends.NoteDatagram();
  }
}

void EnetTransport::Sweep() {
  next_sweep_ = clock_.Now() + EnetResends::kInterval;
  next_service_ = {};
  gate_.ForgetWaiting();
  has_many_half_open_ = std::exchange(half_open_, 0) > kFewHalfOpen;
  const uint32_t enet_time = enet_time_get();
  for (size_t host = 0; host < hosts_.size(); ++host) {
    for (size_t peer = 0; peer < hosts_[host]->peerCount; ++peer) Sweep(IdOf(host, peer), enet_time);
  }
}

void EnetTransport::Sweep(PeerId id, uint32_t enet_time) {
  ENetPeer& peer = PeerOf(id);
  Notes& notes = notes_[IndexOf(id)];
  if (peer.state == ENET_PEER_STATE_DISCONNECTED) {
    notes = {};
    return;
  }
  const bool is_admitted = notes.admitted == peer.connectID;
  if (!is_admitted) gate_.CountWaiting(peer.address.host);
  notes.resends.Adjust(peer, enet_time, is_admitted || connects_);
  if (peer.state == ENET_PEER_STATE_CONNECTED && WaitingCommands(peer) > kMaxWaitingCommands)
    notes.fault = DisconnectReason::kTooSlow;
  if (peer.state == ENET_PEER_STATE_CONNECTED && notes.fault) Disconnect(id, *notes.fault);
  ForgetIfHalfOpen(id);
}

void EnetTransport::ForgetIfHalfOpen(PeerId id) {
  ENetPeer& peer = PeerOf(id);
  Notes& notes = notes_[IndexOf(id)];
  const bool was_connected =
      peer.state == ENET_PEER_STATE_DISCONNECTING || peer.state == ENET_PEER_STATE_DISCONNECT_LATER;
  if (!was_connected && peer.state != ENET_PEER_STATE_ACKNOWLEDGING_CONNECT) return;
  if (const std::pair half_open(peer.connectID, peer.state);
      std::exchange(notes.half_open, half_open) != half_open)
    notes.half_open_since = clock_.Now();
  ++half_open_;
  const bool is_hurried = was_connected ? has_many_half_open_ || notes.fault || notes.is_shut_down
                                        : has_many_half_open_ && notes.received == 0;
  if (clock_.Now() - notes.half_open_since < (is_hurried ? kHalfOpenLimit : kSilenceLimit)) return;
  enet_peer_reset(&peer);
  if (was_connected)
    forgotten_.push_back({.kind = TransportEvent::Kind::kDisconnected,
                          .peer = id,
                          .reason = notes.fault.value_or(DisconnectReason::kTimeout)});
  notes = {};
}

// Every service and flush walks all of a host's peers, used or not, and 4,095 of them are two megabytes. ENet
// fills them from the front, so it is shown only a little more than it has needed so far.
void EnetTransport::KeepHeadroom(size_t index) {
  ENetHost& host = *hosts_[index];
  while (host.peerCount < capacities_[index] &&
         (host.peerCount == 0 ||
          host.peers[host.peerCount - kPeerHeadroom].state != ENET_PEER_STATE_DISCONNECTED)) {
    host.peerCount = std::min(host.peerCount + kPeerHeadroom, capacities_[index]);
  }
}

std::optional<PeerId> EnetTransport::Connect(Address address) {
  connects_ = true;
  next_sweep_ = {};
  KeepHeadroom(0);
  const ENetAddress remote{address.host, address.port};
  AvoidLiveSessions(*hosts_.front(), remote);
  const ENetPeer* peer = enet_host_connect(hosts_.front().get(), &remote, kChannelCount, 0);
  if (peer == nullptr) return std::nullopt;
  return IdOf(0, peer->incomingPeerID);
}

void EnetTransport::Receive(Instant now) {
  clock_.Advance(now);
  for (size_t index = 0; index < hosts_.size(); ++index) {
    const EnetHost& host = hosts_[served_host_ = index];
    for (int service = 0; service < kMaxServicesPerReceive; ++service) {
      KeepHeadroom(index);
      const bool more = driver_.receive(*host);
      CollectTraffic(*host);
      if (!more) break;
    }
  }
}

std::optional<TransportEvent> EnetTransport::Poll() {
  polled_packet_.reset();
  if (!forgotten_.empty()) {
    const TransportEvent event = forgotten_.back();
    forgotten_.pop_back();
    return event;
  }
  for (; polled_host_ < hosts_.size(); ++polled_host_) {
    ENetEvent event;
    if (enet_host_check_events(hosts_[polled_host_].get(), &event) > 0) return Translate(event);
  }
  while (const std::optional<TransportEvent> event = inbox_.Take()) {
    if (PeerOf(event->peer).state == ENET_PEER_STATE_CONNECTED) return event;
  }
  polled_host_ = 0;
  return std::nullopt;
}

TransportEvent EnetTransport::Translate(const ENetEvent& event) {
  const PeerId peer = IdOf(polled_host_, event.peer->incomingPeerID);
  if (event.type == ENET_EVENT_TYPE_RECEIVE) {
    polled_packet_.reset(event.packet);
    return {.kind = TransportEvent::Kind::kReceived,
            .peer = peer,
            .channel = static_cast<Channel>(event.channelID),
            .bytes = {event.packet->data, event.packet->dataLength}};
  }
  if (event.type == ENET_EVENT_TYPE_CONNECT) {
    notes_[IndexOf(peer)] = {};
    DisableThrottle(*event.peer);
    if (connects_) ForgetSuperseded(*event.peer);
    return {.kind = TransportEvent::Kind::kConnected, .peer = peer};
  }
  return {.kind = TransportEvent::Kind::kDisconnected,
          .peer = peer,
          .reason = std::exchange(notes_[IndexOf(peer)].fault, {})
                        .value_or(static_cast<DisconnectReason>(std::min<uint32_t>(event.data, UINT8_MAX)))};
}

// The server has given an older connection's number to this one, so it knows nothing of the older.
void EnetTransport::ForgetSuperseded(const ENetPeer& fresh) {
  for (ENetPeer& peer : std::span(fresh.host->peers, fresh.host->peerCount)) {
    if (&peer == &fresh || peer.state < ENET_PEER_STATE_CONNECTED || peer.state == ENET_PEER_STATE_ZOMBIE ||
        peer.outgoingPeerID != fresh.outgoingPeerID || !IsAt(peer, fresh.address))
      continue;
    const PeerId id = IdOf(polled_host_, peer.incomingPeerID);
    enet_peer_reset(&peer);
    notes_[IndexOf(id)] = {};
    forgotten_.push_back(
        {.kind = TransportEvent::Kind::kDisconnected, .peer = id, .reason = DisconnectReason::kTimeout});
  }
}

void EnetTransport::Send(PeerId peer, Channel channel, Bytes bytes) {
  const bool reliable = channel == Channel::kEvents;
  assert(reliable || bytes.size() <= kMaxUnreliableBytes);
  ENetPeer& target = PeerOf(peer);
  // A peer may have asked for smaller datagrams than ours. ENet then fragments.
  const size_t needed = bytes.size() + kMaxDatagramBytes - kMaxUnreliableBytes;
  if (!reliable && driver_.takes_outbox && (needed <= ENET_PROTOCOL_MINIMUM_MTU || needed <= target.mtu))
    return outboxes_[IndexOf(peer) % hosts_.size()].Add(IndexOf(peer) / hosts_.size(), channel, bytes);

  next_service_ = {};
  ENetPacket* packet = enet_packet_create(
      bytes.data(), bytes.size(), reliable ? ENET_PACKET_FLAG_RELIABLE : ENET_PACKET_FLAG_UNSEQUENCED);
  if (packet == nullptr) throw std::bad_alloc();

  DisableThrottle(target);
  if (enet_peer_send(&target, static_cast<uint8_t>(channel), packet) != 0) enet_packet_destroy(packet);
}

void EnetTransport::Flush() {
  if (clock_.Now() >= next_sweep_) Sweep();
  const bool needs_enet =
      clock_.Now() >= next_service_ ||
      std::ranges::all_of(outboxes_, [](const EnetOutbox& outbox) { return outbox.Peers().empty(); });
  if (needs_enet) next_service_ = clock_.Now() + kServiceInterval;
  for (size_t index = 0; index < hosts_.size(); ++index) {
    driver_.send(*hosts_[index], outboxes_[index], needs_enet);
    outboxes_[index].Clear();
    CollectTraffic(*hosts_[index]);
  }
}

void EnetTransport::Disconnect(PeerId peer, DisconnectReason reason) {
  // One who leaves in peace first delivers what it has queued.
  const auto disconnect =
      reason == DisconnectReason::kLeft ? enet_peer_disconnect_later : enet_peer_disconnect;
  next_service_ = {};
  notes_[IndexOf(peer)].is_shut_down = reason == DisconnectReason::kShutdown;
  disconnect(&PeerOf(peer), static_cast<uint32_t>(reason));
}

void EnetTransport::Wait(Duration limit) {
  enet_uint32 condition = ENET_SOCKET_WAIT_RECEIVE | ENET_SOCKET_WAIT_INTERRUPT;
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(std::max(limit, Duration::zero()));
  enet_socket_wait(hosts_.front()->socket, &condition, static_cast<enet_uint32>(milliseconds.count()));
}

// The hosts take turns. Each fills from the front, so tables by PeerId stay about as long as there are peers.
PeerId EnetTransport::IdOf(size_t host, size_t peer) const {
  return static_cast<PeerId>(peer * hosts_.size() + host);
}

ENetPeer& EnetTransport::PeerOf(PeerId id) const {
  return hosts_[IndexOf(id) % hosts_.size()]->peers[IndexOf(id) / hosts_.size()];
}

// ENet's own counters have 32 bits, and are meant to be reset by their reader.
void EnetTransport::CollectTraffic(ENetHost& host) {
  traffic_.received += std::exchange(host.totalReceivedData, 0) +
                       kIpAndUdpHeaderBytes * std::exchange(host.totalReceivedPackets, 0);
  traffic_.sent +=
      std::exchange(host.totalSentData, 0) + kIpAndUdpHeaderBytes * std::exchange(host.totalSentPackets, 0);
}

}  // namespace throng
