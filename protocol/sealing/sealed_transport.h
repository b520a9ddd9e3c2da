// Another transport, with a handshake at the start of each connection and every later message sealed.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "protocol/sealing/handshake.h"

namespace throng {

// A client's kConnected comes once the server has proved its key. A server's comes at once, so that it can
// time the handshake, but it can send nothing until it has received something. That first message also proves
// the client's address: only one who got the answer can seal it.
//
// Anyone can forge a datagram, so an unreliable message that does not open is dropped without a word. One on
// the ordered channel leaves a gap that nothing can fill, and ends the connection.
class SealedTransport final : public Transport {
 public:
  // With an identity it is a server.
  explicit SealedTransport(Transport& inner, std::optional<KeyPair> identity = {})
      : inner_(inner), identity_(identity) {}

  // Without a key, any server will do.
  std::optional<PeerId> Connect(Address address, std::optional<Key> server_key);
  std::optional<PeerId> Connect(Address address) override { return Connect(address, std::nullopt); }

  void Receive() override;
  std::optional<TransportEvent> Poll() override;
  void Send(PeerId peer, Channel channel, Bytes bytes) override;
  void Flush() override;
  bool HasQueued() const { return has_queued_; }

  void Admit(PeerId peer) override { inner_.Admit(peer); }
  void SetSilenceLimit(PeerId peer, Duration limit) override { inner_.SetSilenceLimit(peer, limit); }
  void Disconnect(PeerId peer, DisconnectReason reason) override;
  void Wait(Duration limit) override { inner_.Wait(limit); }
  Traffic TotalTraffic() const override { return inner_.TotalTraffic(); }

 private:
  struct Closed {};
  struct Failed {};  // and already reported as disconnected
  struct AwaitingGreeting {};
  struct AwaitingAnswer {
    KeyPair fresh;
    std::optional<Key> server_key;
  };
  using State = std::variant<Closed, Failed, AwaitingGreeting, AwaitingAnswer, Seals>;

  struct Queued {
    PeerId peer{};
    Channel channel{};
    uint32_t size = 0;
  };

  State& StateOf(PeerId peer);
  std::optional<TransportEvent> Greet(const TransportEvent& event);
  std::optional<TransportEvent> Open(TransportEvent event);
  std::optional<TransportEvent> Answer(const TransportEvent& greeting, const KeyPair& identity);
  std::optional<TransportEvent> Finish(const TransportEvent& answer, const AwaitingAnswer& awaiting);
  TransportEvent Fail(PeerId peer, DisconnectReason reason);
  void SendPlain(PeerId peer, Bytes bytes);
  void SealQueued();

  Transport& inner_;
  std::optional<KeyPair> identity_;
  std::vector<State> states_;  // by PeerId

  // Sealed in one pass, apart from the work that makes them.
  std::vector<Queued> queued_;
  std::vector<uint8_t> queued_bytes_;
  bool has_queued_ = false;

  std::vector<uint8_t> sealed_;
  std::vector<uint8_t> opened_;
};

}  // namespace throng
