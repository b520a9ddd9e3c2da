// The transport over real UDP, with stock ENet framing.
#pragma once

#include <enet/enet.h>

#include <memory>
#include <string>
#include <vector>

#include "common/base/ids.h"
#include "common/base/result.h"
#include "protocol/transport/connect_gate.h"
#include "protocol/transport/enet/enet_datagram.h"
#include "protocol/transport/enet/enet_outbox.h"
#include "protocol/transport/enet/enet_resends.h"
#include "protocol/transport/running_clock.h"
#include "protocol/transport/transport.h"

namespace throng {

// This folder works on the insides of ENet, which another minor version may change.
static_assert(ENET_VERSION / 256 == 0x0103 && ENET_VERSION_PATCH >= 17);  // NOLINT(misc-redundant-expression)

inline constexpr size_t kMaxPeersPerHost = ENET_PROTOCOL_MAXIMUM_PEER_ID;
inline constexpr size_t kMaxHostsOfTransport = UINT16_MAX / kMaxPeersPerHost;  // a PeerId has 16 bits
// One service call reads at most this many datagrams, and its result does not say whether more are waiting.
inline constexpr uint32_t kDatagramsPerService = 256;
inline constexpr int kWantedSocketBufferBytes = 4 << 20;

struct EnetHostDeleter {
  void operator()(ENetHost* host) const;
};
using EnetHost = std::unique_ptr<ENetHost, EnetHostDeleter>;

enum class HostRole : uint8_t { kServer, kClient };

// A host with Throng's limits, whose socket is not bound yet.
Result<EnetHost> CreateEnetHost(size_t peers, HostRole role);

// From a name or a dotted address. A name may block on DNS.
Result<Address> ResolveAddress(const std::string& host, uint16_t port);

// How a host's socket is read and written.
struct EnetDriver {
  bool (*receive)(ENetHost& host);  // returns whether more may be waiting
  // Without `needs_enet` it need only empty the outbox.
  void (*send)(ENetHost& host, EnetOutbox& outbox, bool needs_enet);
  bool takes_outbox = false;  // if not, every message is given to ENet
};

// A system call for each datagram, as ENet makes them.
EnetDriver StockEnetDriver();

class EnetTransport final : public Transport {
 public:
  // A peer that has begun to connect or to disconnect has kSilenceLimit to finish, so that an outage neither
  // strands it nor hides the reason. While there are many such, one that is not heard from has only this.
  static constexpr Duration kHalfOpenLimit = std::chrono::seconds(3);
  static constexpr size_t kFewHalfOpen = 64;

  // A peer for which more messages and fragments wait than this is too slow. ENet's own queue has no bound.
  static constexpr size_t kMaxWaitingCommands = 8192;

  // Of every kind, from a peer that came in. More is a flood, whether or not its messages would open.
  static constexpr int kCommandsPerSecond = 5000;
  static constexpr int kCommandBurst = 10'000;

  // An honest client sends more of these the more it is sent, so only so many count as one command.
  static constexpr size_t kAcknowledgementsPerCommand = 4;

  // A reliable message further ahead of a gap than this is dropped, and so comes again.
  static constexpr int kMaxLead = 2048;
  static constexpr int kMaxLeadOfStranger = 32;

  // Several hosts lift the limit on one host's peers.
  explicit EnetTransport(std::vector<EnetHost> hosts, EnetDriver driver = StockEnetDriver());

  std::optional<PeerId> Connect(Address address) override;
  void Receive(Instant now) override;
  std::optional<TransportEvent> Poll() override;
  void Send(PeerId peer, Channel channel, Bytes bytes) override;
  void Flush() override;
  void Admit(PeerId peer) override { notes_[IndexOf(peer)].admitted = PeerOf(peer).connectID; }
  void Pace(PeerId peer, int kbit_per_second) override {
    notes_[IndexOf(peer)].resends.Pace(kbit_per_second);
  }
  void Disconnect(PeerId peer, DisconnectReason reason) override;
  void Wait(Duration limit) override;
  Traffic TotalTraffic() const override { return traffic_; }
  uint32_t BytesFrom(PeerId peer) const override { return notes_[IndexOf(peer)].received; }
  size_t TakeResentBytes(PeerId peer) override { return notes_[IndexOf(peer)].resends.TakeResentBytes(); }

 private:
  struct PacketDeleter {
    void operator()(ENetPacket* packet) const { enet_packet_destroy(packet); }
  };

  // ENet reuses a peer without an event, so these name the connection that they are of.
  struct Notes {
    std::optional<uint32_t> admitted;
    std::optional<std::pair<uint32_t, ENetPeerState>> half_open;
    Instant half_open_since;
    bool is_shut_down = false;
    RateLimit commands{kCommandsPerSecond, kCommandBurst};
    uint32_t received = 0;
    EnetResends resends;
    std::optional<DisconnectReason> fault;  // nothing more is taken from it
  };

  static int Intercept(ENetHost* host, ENetEvent* event);
  bool Screen(ENetHost& host);
  bool Accepts(const ENetHost& host, const EnetDatagram& datagram);
  void NoteRepeatedConnect(const ENetHost& host, const EnetDatagram& connect);
  void ForgetSuperseded(const ENetPeer& fresh);
  void Sweep();
  void Sweep(PeerId id, uint32_t enet_time);
  void ForgetIfHalfOpen(PeerId id);
  PeerId IdOf(size_t host, size_t peer) const;
  ENetPeer& PeerOf(PeerId id) const;
  void KeepHeadroom(size_t index);
  TransportEvent Translate(const ENetEvent& event);
  void CollectTraffic(ENetHost& host);

  std::vector<EnetHost> hosts_;
  EnetDriver driver_;
  std::vector<EnetOutbox> outboxes_;  // by host
  EnetInbox inbox_;
  std::vector<size_t> capacities_;  // the peers that each host was made with
  ConnectGate gate_;
  std::vector<Notes> notes_;  // by PeerId
  std::vector<TransportEvent> forgotten_;
  size_t half_open_ = 0;  // in the present sweep
  bool has_many_half_open_ = false;
  bool connects_ = false;  // it is a client's
  RunningClock clock_;
  Instant next_sweep_;
  Instant next_service_;  // until then a flush may leave ENet out
  size_t served_host_ = 0;
  size_t polled_host_ = 0;
  std::unique_ptr<ENetPacket, PacketDeleter> polled_packet_;
  Traffic traffic_;
};

}  // namespace throng
