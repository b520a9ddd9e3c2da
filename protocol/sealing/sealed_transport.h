// Another transport, with a handshake at the start of each connection and every later message sealed. Only
// here is it known what really came from a peer, so this is also where silence ends a connection.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <variant>
#include <vector>

#include "common/base/ids.h"
#include "protocol/sealing/handshake.h"
#include "protocol/transport/running_clock.h"

namespace throng {

// A client's kConnected comes once the server has proved its key. A server's comes at once, but it can send
// nothing until it has received something. That first message also proves the client's address: only one who
// got the answer can seal it.
//
// Anyone can forge a datagram, so an unreliable message that does not open is dropped without a word. One on
// the ordered channel leaves a gap that nothing can fill, and ends the connection.
class SealedTransport final : public Transport {
 public:
  // A side that has sent nothing for this long sends an empty message on the input channel.
  static constexpr Duration kKeepAliveInterval = std::chrono::milliseconds(300);

  // With an identity it is a server. An answer is much work, so greetings wait in turn until `may_answer`.
  explicit SealedTransport(
      Transport& inner, std::optional<KeyPair> identity = {},
      std::function<bool()> may_answer = [] { return true; })
      : inner_(inner), identity_(identity), may_answer_(std::move(may_answer)) {}

  // Without a key, any server will do.
  std::optional<PeerId> Connect(Address address, std::optional<Key> server_key);
  std::optional<PeerId> Connect(Address address) override { return Connect(address, std::nullopt); }
  std::vector<Address> AddressesOf(const Endpoints& endpoints) override {
    return inner_.AddressesOf(endpoints);
  }

  void Receive(Instant now) override;
  std::optional<TransportEvent> Poll() override;
  void Send(PeerId peer, Channel channel, Bytes bytes) override;
  void Flush() override;
  bool HasQueued() const { return has_queued_; }

  // Until a server calls this, only the steps of the handshake count against a peer's silence.
  void Admit(PeerId peer) override;

  // From now on. It is kSilenceLimit until this is called.
  void SetSilenceLimit(PeerId peer, Duration limit);

  // By a clock that counts little of the time for which its thread is away.
  Instant Now() const { return clock_.Now(); }
  Instant LastHeard(PeerId peer) const { return peers_[IndexOf(peer)].heard; }
  // For a client that has connected: the key that its server has proved.
  const Key& ServerKeyOf(PeerId peer) const { return server_keys_.at(peer); }
  void Pace(PeerId peer, int kbit_per_second) override { inner_.Pace(peer, kbit_per_second); }
  void Disconnect(PeerId peer, DisconnectReason reason) override;
  void Wait(Duration limit) override { inner_.Wait(limit); }
  Traffic TotalTraffic() const override { return inner_.TotalTraffic(); }
  uint32_t BytesFrom(PeerId peer) const override { return inner_.BytesFrom(peer); }
  size_t TakeResentBytes(PeerId peer) override { return inner_.TakeResentBytes(peer); }

 private:
  struct Closed {};
  struct Failed {};  // and already reported as disconnected
  struct AwaitingGreeting {};
  struct AwaitingTurn {
    std::vector<uint8_t> greeting;
  };
  struct AwaitingAnswer {
    KeyPair fresh;
    std::optional<Key> server_key;
  };

  struct Peer {
    Instant heard;
    Instant spoke;
    Duration silence_limit = kSilenceLimit;
    bool is_admitted = false;
    std::variant<Closed, Failed, AwaitingGreeting, AwaitingTurn, AwaitingAnswer, Seals> state;
  };

  struct Queued {
    PeerId peer{};
    Channel channel{};
    uint32_t size = 0;
  };

  Peer& PeerOf(PeerId peer);
  std::optional<TransportEvent> Greet(const TransportEvent& event);
  std::optional<TransportEvent> Open(TransportEvent event);
  TransportEvent TakeState();
  std::optional<TransportEvent> QueueGreeting(const TransportEvent& greeting);
  std::optional<TransportEvent> AnswerGreetings(const KeyPair& identity);
  std::optional<TransportEvent> Finish(const TransportEvent& answer, const AwaitingAnswer& awaiting);
  std::optional<TransportEvent> CheckSilence();
  TransportEvent Fail(PeerId peer, DisconnectReason reason);
  void SendPlain(PeerId peer, Bytes bytes);
  void Seal(PeerId peer, Channel channel, Bytes plain);
  void SealQueued();

  Transport& inner_;
  std::optional<KeyPair> identity_;
  std::function<bool()> may_answer_;
  std::vector<Peer> peers_;  // by PeerId
  std::deque<PeerId> greeters_;
  std::map<PeerId, Key> server_keys_;

  RunningClock clock_;
  Instant next_check_;
  size_t checked_ = 0;  // of the peers, in the present check of their silence

  // Sealed in one pass, apart from the work that makes them.
  std::vector<Queued> queued_;
  std::vector<uint8_t> queued_bytes_;
  bool has_queued_ = false;

  std::vector<uint8_t> packet_;
  std::vector<uint8_t> sealed_;
  std::vector<uint8_t> opened_;
  Bytes unread_;  // of the packet of state that was opened last
  PeerId unread_from_{};
};

}  // namespace throng
