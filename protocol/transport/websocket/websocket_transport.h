// The transport over WebSockets, without the sockets themselves. Beast has those in the programs, and the
// browser has them in a page.
#pragma once

#include <deque>
#include <vector>

#include "common/base/ids.h"
#include "common/base/rate_limit.h"
#include "protocol/transport/running_clock.h"
#include "protocol/transport/websocket/bundles.h"

namespace throng {

// A close frame's code is this and a DisconnectReason. Any other end of a socket is a timeout, and so
// resumes.
inline constexpr int kFirstCloseCode = 4000;

class WebSocketTransport : public Transport {
 public:
  // Of bundles, records and pings together, from a peer that came in. More is a flood.
  static constexpr int kMessagesPerSecond = 5000;
  static constexpr int kMessageBurst = 10'000;

  // A socket that closes before it has opened is tried again after this, as ENet repeats a connect.
  static constexpr Duration kRetryInterval = std::chrono::milliseconds(500);

  // An address stands for a URL: its port is the URL's number, and 0 is the URL that the transport began
  // with.
  std::optional<PeerId> Connect(Address address) final;
  std::vector<Address> AddressesOf(const Endpoints& endpoints) final;
  void Receive(Instant now) final;
  std::optional<TransportEvent> Poll() final;
  void Send(PeerId peer, Channel channel, Bytes bytes) final;
  void Flush() final;
  void Disconnect(PeerId peer, DisconnectReason reason) final;
  Traffic TotalTraffic() const final { return traffic_; }
  uint32_t BytesFrom(PeerId peer) const final { return peers_[IndexOf(peer)].received; }

  // TCP does its own resending.
  void Pace(PeerId /*peer*/, int /*kbit_per_second*/) final {}
  size_t TakeResentBytes(PeerId /*peer*/) final { return 0; }

 protected:
  // For a socket that has come in, and is open. Nothing if every peer is in use.
  std::optional<PeerId> Accept();

  // What a socket has done. It closes exactly once, whichever side began that.
  void OnOpen(PeerId peer);
  void OnMessage(PeerId peer, Bytes message);
  void OnClose(PeerId peer, int code);
  // Against its rate. A socket does this for a ping.
  void CountMessage(PeerId peer);
  // The socket has found a fault in the other side.
  void Fail(PeerId peer, DisconnectReason reason);

  Instant Now() const { return clock_.Now(); }

 private:
  enum class Stage : uint8_t { kFree, kConnecting, kWaiting, kOpen, kClosing, kAbandoned, kClosed };

  struct Peer {
    Stage stage = Stage::kFree;
    bool came_in = false;
    uint16_t url = 0;
    Bundles bundles;
    RateLimit messages{kMessagesPerSecond, kMessageBurst};
    uint32_t received = 0;
    std::optional<DisconnectReason> fault;
  };

  struct Arrival {
    TransportEvent::Kind kind{};
    PeerId peer{};
    std::vector<uint8_t> bundle;
    DisconnectReason reason{};
  };

  // The URL is empty for the one that it began with.
  virtual void OpenSocket(PeerId peer, const std::string& url) = 0;
  // Reports what the sockets have done since the last call.
  virtual void ServeSockets() = 0;
  virtual void WriteSocket(PeerId peer, std::vector<uint8_t> message) = 0;
  // After what has been written.
  virtual void CloseSocket(PeerId peer, int code) = 0;

  std::optional<PeerId> AddPeer(Stage stage);
  void Flush(PeerId peer);
  void Unbundle(PeerId id);

  RunningClock clock_;
  std::vector<std::string> urls_{""};
  std::vector<Peer> peers_;  // by PeerId
  std::vector<PeerId> free_;
  std::deque<Arrival> arrivals_;
  std::deque<std::pair<Instant, PeerId>> retries_;
  Traffic traffic_;

  // The bundle that is being polled, and what is left of it, with the last record first.
  Arrival polled_;
  std::vector<BundleRecord> records_;
  std::vector<uint8_t> aligned_;
};

}  // namespace throng
