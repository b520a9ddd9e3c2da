// A datagram is a run of commands. The sender knows at once which reliable commands it lost, and sends them
// again after a round trip, so acknowledgements cost their bytes but decide nothing.
#include "protocol/transport/simulated/simulated_network.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstring>
#include <deque>
#include <map>
#include <utility>

#include "common/base/ids.h"

namespace throng {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPingInterval = 500ms;
constexpr Duration kResendMargin = 20ms;
constexpr Duration kLeaveLimit = 3s;

// The sizes of ENet's headers and commands.
constexpr size_t kDatagramHeaderBytes = 2;
constexpr size_t kSentTimeBytes = 2;
constexpr size_t kAckBytes = 8;

enum class PacketKind : uint8_t {
  kConnect,
  kPing,
  kDisconnect,
  kUnreliable,
  kReliable,
  kFragment,
  kLastFragment
};
constexpr std::array<size_t, 7> kCommandHeaderBytes{48, 4, 8, 8, 6, 24, 24};

// Precedes its payload in a buffer, which is padded so that every payload is aligned.
struct Command {
  uint32_t sequence = 0;
  uint16_t size = 0;
  PacketKind verb{};
  uint8_t argument = 0;  // the channel, or the reason for a disconnect

  size_t StoredBytes() const { return sizeof(Command) + (size_t{size} + 7) / 8 * 8; }
  size_t WireBytes() const { return kCommandHeaderBytes[IndexOf(verb)] + size; }
  bool IsMessage() const { return verb >= PacketKind::kUnreliable; }
};

using Buffer = std::vector<uint8_t>;

Command CommandAt(Bytes commands) {
  Command command;
  std::memcpy(&command, commands.data(), sizeof command);
  return command;
}

Bytes PayloadAt(Bytes commands) { return commands.subspan(sizeof(Command), CommandAt(commands).size); }

void Append(Buffer& buffer, Command command, Bytes payload) {
  command.size = static_cast<uint16_t>(payload.size());
  const auto header = std::bit_cast<std::array<uint8_t, sizeof command>>(command);
  buffer.insert(buffer.end(), header.begin(), header.end());
  buffer.insert(buffer.end(), payload.begin(), payload.end());
  buffer.resize((buffer.size() + 7) / 8 * 8);
}

}  // namespace

class SimulatedNetwork::Endpoint final : public Transport {
 public:
  Endpoint(SimulatedNetwork& network, uint16_t port, const Link* link)
      : network_(network), port_(port), link_(link) {}

  std::optional<PeerId> Connect(Address address) override {
    std::vector<Endpoint*> listeners;
    std::ranges::copy_if(network_.listeners_, std::back_inserter(listeners),
                         [&](const Endpoint* listener) { return listener->port_ == address.port; });
    Side& near = sides_.emplace_back(Side{.endpoint = this, .faults = &link_->up, .link = link_});
    Adopt(near);
    if (!listeners.empty()) {
      Endpoint& listener = *listeners[network_.connections_++ % listeners.size()];
      near.far = &listener.sides_.emplace_back(
          Side{.endpoint = &listener, .faults = &link_->down, .link = link_, .far = &near});
      QueueReliable(near, PacketKind::kConnect);
    }
    return near.peer;
  }

  void Receive(Instant /*now*/) override {
    events_.clear();
    held_.clear();
    next_event_ = 0;
    while (!arriving_.empty() && arriving_.front().first <= network_.Now()) {
      Datagram datagram = std::move(arriving_.front().second);
      arriving_.pop_front();
      Accept(std::move(datagram));
    }
    for (Side* side : peers_) {
      if (side != nullptr && side->leaving && network_.Now() - side->left_at > kLeaveLimit)
        Close(*side, DisconnectReason::kTimeout);
    }
  }

  std::optional<TransportEvent> Poll() override {
    if (next_event_ == events_.size()) return std::nullopt;
    const TransportEvent& event = events_[next_event_++];
    if (event.kind == TransportEvent::Kind::kDisconnected) free_peers_.push_back(event.peer);
    return event;
  }

  void Send(PeerId peer, Channel channel, Bytes bytes) override {
    Side* side = peers_[IndexOf(peer)];
    if (side == nullptr || side->leaving) return;
    if (channel != Channel::kEvents) {
      assert(bytes.size() <= kMaxUnreliableBytes);
      Queue(*side, {.verb = PacketKind::kUnreliable, .argument = static_cast<uint8_t>(channel)}, bytes);
      return;
    }
    const bool fragmented = bytes.size() > kMaxUnreliableBytes;
    for (; bytes.size() > kMaxUnreliableBytes; bytes = bytes.subspan(kMaxUnreliableBytes)) {
      QueueReliable(*side, PacketKind::kFragment, bytes.first(kMaxUnreliableBytes));
    }
    QueueReliable(*side, fragmented ? PacketKind::kLastFragment : PacketKind::kReliable, bytes);
  }

  void Flush() override {
    while (!resends_.empty() && resends_.begin()->first <= network_.Now()) {
      const Datagram lost = std::move(resends_.extract(resends_.begin()).mapped());
      lost.side->queued.insert(lost.side->queued.end(), lost.commands.begin(), lost.commands.end());
    }
    for (Side* side : peers_) {
      if (side != nullptr && network_.Now() - side->last_reliable >= kPingInterval)
        QueueReliable(*side, PacketKind::kPing);
    }
    for (Side* side : peers_) {
      if (side == nullptr || side->far == nullptr) continue;
      for (Bytes left = side->queued; !left.empty() || side->acks_owed > 0;) left = Transmit(*side, left);
      side->queued.clear();
    }
  }

  void Disconnect(PeerId peer, DisconnectReason reason) override {
    Side* side = peers_[IndexOf(peer)];
    if (side == nullptr || side->leaving) return;
    QueueReliable(*side, PacketKind::kDisconnect, {}, static_cast<uint8_t>(reason));
    side->leaving = true;
    side->left_at = network_.Now();
  }

  void Admit(PeerId /*peer*/) override {}
  void Pace(PeerId /*peer*/, int /*kbit_per_second*/) override {}
  size_t TakeResentBytes(PeerId /*peer*/) override { return 0; }
  void Wait(Duration /*limit*/) override {}
  Traffic TotalTraffic() const override { return traffic_; }
  uint32_t BytesFrom(PeerId peer) const override {
    const Side* side = peers_[IndexOf(peer)];
    return side != nullptr ? side->received : 0;
  }

 private:
  // One end of a connection.
  struct Side {
    Endpoint* endpoint = nullptr;
    const Faults* faults = nullptr;  // of what this side sends
    const Link* link = nullptr;
    uint16_t port = link->port;  // when it connected
    Side* far = nullptr;
    std::optional<PeerId> peer;
    bool leaving = false;
    bool closed = false;
    uint32_t received = 0;
    Instant left_at;
    Instant last_reliable;
    Line line;
    Buffer queued;
    uint32_t next_to_send = 0;
    uint32_t next_to_deliver = 0;
    size_t acks_owed = 0;
    std::map<uint32_t, Buffer> early;
    Buffer fragments;
  };

  struct Datagram {
    Side* side = nullptr;
    size_t wire_bytes = 0;
    Buffer commands;
  };

  void Adopt(Side& side) {
    if (free_peers_.empty()) {
      free_peers_.push_back(static_cast<PeerId>(peers_.size()));
      peers_.emplace_back();
    }
    side.peer = free_peers_.back();
    peers_[IndexOf(free_peers_.back())] = &side;
    free_peers_.pop_back();
  }

  void Close(Side& side, DisconnectReason reason) {
    if (side.closed || !side.peer) return;
    side.closed = true;
    peers_[IndexOf(*side.peer)] = nullptr;
    events_.push_back({.kind = TransportEvent::Kind::kDisconnected, .peer = *side.peer, .reason = reason});
  }

  static void Queue(Side& side, Command command, Bytes payload) { Append(side.queued, command, payload); }

  void QueueReliable(Side& side, PacketKind verb, Bytes payload = {}, uint8_t argument = 0) {
    Queue(side, {.sequence = side.next_to_send++, .verb = verb, .argument = argument}, payload);
    side.last_reliable = network_.Now();
  }

  // Sends one datagram's worth, and returns the rest.
  Bytes Transmit(Side& side, Bytes commands) {
    const Faults& faults = *side.faults;
    const bool lost =
        side.line.LosesNext(faults, network_.Now(), network_.Dice()) || side.port != side.link->port;
    const size_t acks = std::min(side.acks_owed, kMaxUnreliableBytes / kAckBytes);
    side.acks_owed -= acks;
    Datagram datagram{.side = side.far, .wire_bytes = kDatagramHeaderBytes + acks * kAckBytes};
    datagram.commands.reserve(std::min(commands.size(), kMaxDatagramBytes));

    bool timed = false;
    while (!commands.empty()) {
      const Command command = CommandAt(commands);
      if (datagram.wire_bytes + command.WireBytes() + kSentTimeBytes > kMaxDatagramBytes) break;
      datagram.wire_bytes += command.WireBytes();
      timed |= command.verb != PacketKind::kUnreliable;
      const Bytes stored = commands.first(command.StoredBytes());
      const bool dropped = lost || (command.IsMessage() && faults.drop &&
                                    faults.drop(static_cast<Channel>(command.argument), PayloadAt(stored)));
      if (!dropped) {
        datagram.commands.insert(datagram.commands.end(), stored.begin(), stored.end());
      } else if (command.verb != PacketKind::kUnreliable) {
        const Duration round_trip = faults.delay + side.far->faults->delay + 2 * faults.jitter;
        resends_.emplace(network_.Now() + round_trip + kResendMargin,
                         Datagram{.side = &side, .commands = {stored.begin(), stored.end()}});
      }
      commands = commands.subspan(stored.size());
    }
    datagram.wire_bytes += kIpAndUdpHeaderBytes + (timed ? kSentTimeBytes : 0);
    traffic_.sent += datagram.wire_bytes;

    if (lost) return commands;
    if (side.line.Queue(faults, datagram.wire_bytes, network_.Now(), network_.Dice()) > 1)
      Launch(datagram, side);
    Launch(std::move(datagram), side);
    return commands;
  }

  void Launch(Datagram datagram, const Side& from) {
    auto& arriving = datagram.side->endpoint->arriving_;
    const Instant due = from.line.DrawArrival(*from.faults, network_.Now(), network_.Dice());
    const auto before = std::find_if(arriving.rbegin(), arriving.rend(),
                                     [&](const auto& other) { return other.first <= due; });
    arriving.emplace(before.base(), due, std::move(datagram));
  }

  void Accept(Datagram datagram) {
    Side& side = *datagram.side;
    traffic_.received += datagram.wire_bytes;
    side.received += static_cast<uint32_t>(datagram.wire_bytes);
    for (Bytes left = held_.emplace_back(std::move(datagram.commands)); !left.empty() && !side.closed;) {
      const Command command = CommandAt(left);
      const Bytes stored = left.first(command.StoredBytes());
      left = left.subspan(stored.size());
      if (command.verb == PacketKind::kUnreliable) {
        Deliver(side, stored);
        continue;
      }
      ++side.acks_owed;
      // As in ENet, only a peaceful disconnect waits for the messages before it.
      if (command.verb == PacketKind::kDisconnect && command.argument != IndexOf(DisconnectReason::kLeft)) {
        Deliver(side, stored);
      } else if (command.sequence >= side.next_to_deliver) {
        side.early.try_emplace(command.sequence, stored.begin(), stored.end());
      }
      while (!side.closed && !side.early.empty() && side.early.begin()->first == side.next_to_deliver) {
        ++side.next_to_deliver;
        Deliver(side, held_.emplace_back(std::move(side.early.extract(side.early.begin()).mapped())));
      }
    }
  }

  void Deliver(Side& side, Bytes stored) {
    const Command command = CommandAt(stored);
    Bytes payload = PayloadAt(stored);
    if (command.verb == PacketKind::kConnect && !side.peer) {
      Adopt(side);
      QueueReliable(side, PacketKind::kConnect);
    }
    if (!side.peer || command.verb == PacketKind::kPing) return;
    if (command.verb == PacketKind::kConnect) {
      events_.push_back({.kind = TransportEvent::Kind::kConnected, .peer = *side.peer});
    } else if (command.verb == PacketKind::kDisconnect) {
      Close(side, static_cast<DisconnectReason>(command.argument));
      AcknowledgeDisconnect(side);
    } else {
      if (command.verb >= PacketKind::kFragment)
        side.fragments.insert(side.fragments.end(), payload.begin(), payload.end());
      if (command.verb == PacketKind::kFragment) return;
      if (command.verb == PacketKind::kLastFragment)
        payload = held_.emplace_back(std::exchange(side.fragments, {}));
      events_.push_back(
          {TransportEvent::Kind::kReceived, *side.peer, static_cast<Channel>(command.argument), payload});
    }
  }

  void AcknowledgeDisconnect(Side& side) {
    Datagram answer{.side = side.far, .wire_bytes = kIpAndUdpHeaderBytes + kDatagramHeaderBytes + kAckBytes};
    Append(answer.commands, {.verb = PacketKind::kDisconnect}, {});
    Launch(std::move(answer), side);
  }

  SimulatedNetwork& network_;
  uint16_t port_;
  const Link* link_;
  std::deque<Side> sides_;
  std::vector<Side*> peers_;
  std::vector<PeerId> free_peers_;
  std::deque<std::pair<Instant, Datagram>> arriving_;  // soonest first
  std::multimap<Instant, Datagram> resends_;
  std::vector<TransportEvent> events_;
  size_t next_event_ = 0;
  std::vector<Buffer> held_;  // what the events point into
  Traffic traffic_;
};

SimulatedNetwork::SimulatedNetwork(uint64_t seed, Instant start) : VirtualNetwork(seed, start) {}
SimulatedNetwork::~SimulatedNetwork() = default;

Transport& SimulatedNetwork::Listen(uint16_t port) {
  return *listeners_.emplace_back(
      endpoints_.emplace_back(std::make_unique<Endpoint>(*this, port, nullptr)).get());
}

Transport& SimulatedNetwork::Open(const Link& link) {
  return *endpoints_.emplace_back(std::make_unique<Endpoint>(*this, 0, &link));
}

}  // namespace throng
