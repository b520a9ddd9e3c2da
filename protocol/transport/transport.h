// Connections and channels, over ENet, WebSockets or a simulated network.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/base/time.h"
#include "common/game/level.h"
#include "protocol/coding/bits.h"
#include "protocol/transport/disconnect_reason.h"

namespace throng {

// Only events are reliable and ordered. The rest may be lost or reordered, and are never fragmented.
enum class Channel : uint8_t { kEvents, kInput, kForeground, kMidground, kBackground, kCalls };
inline constexpr size_t kChannelCount = 6;
inline constexpr PerLevel<Channel> kChannelOf{Channel::kBackground, Channel::kMidground,
                                              Channel::kForeground};

// Message bytes by channel, without the transport's headers.
using ChannelBytes = std::array<uint64_t, kChannelCount>;

inline constexpr size_t kMaxDatagramBytes = 1200;  // of UDP payload
inline constexpr size_t kIpAndUdpHeaderBytes = 28;

// Beyond this ENet would fragment the message, and make it reliable without a word.
inline constexpr size_t kMaxUnreliableBytes = kMaxDatagramBytes - 28;

inline constexpr size_t kMaxSealBytes = 19;

// What a message takes of a link, with its seal and ENet's header for it.
constexpr size_t CostOnWire(Bytes message) { return message.size() + kMaxSealBytes + 8; }

inline constexpr size_t kMaxClientMessageBytes = size_t{16} << 10;

// Of the server's stream to one client.
inline constexpr size_t kMaxReliableBytesInFlight = size_t{1} << 20;

// A connect that gets no answer at all for this long has timed out.
inline constexpr Duration kConnectLimit = std::chrono::seconds(5);

// And so has a connection that brings no authentic message for this long.
inline constexpr Duration kSilenceLimit = std::chrono::seconds(10);

// But between its welcome and asking for the world, a client may load its scene for this long, in silence.
inline constexpr Duration kLoadingLimit = std::chrono::minutes(5);

struct Address {
  uint32_t host = 0;  // IPv4, in network byte order
  uint16_t port = 0;

  bool IsLoopback() const { return std::bit_cast<std::array<uint8_t, 4>>(host)[0] == 127; }
  bool operator==(const Address&) const = default;
};

// The ways to some servers: over UDP, and by WebSocket.
struct Endpoints {
  static constexpr size_t kMaxCount = 8;  // of each
  static constexpr size_t kMaxUrlBytes = 256;

  std::vector<Address> addresses;
  std::vector<std::string> urls;

  bool operator==(const Endpoints&) const = default;
};

// A small index, reused after its Disconnected event.
enum class PeerId : uint16_t {};

struct TransportEvent {
  enum class Kind : uint8_t { kConnected, kReceived, kDisconnected };

  Kind kind{};
  PeerId peer{};
  Channel channel{};
  Bytes bytes;  // aligned to 8 unless it is state, and valid until the next Poll
  DisconnectReason reason{};
};

// Bytes on the wire, with every header.
struct Traffic {
  uint64_t received = 0;
  uint64_t sent = 0;
};

// Used by one thread at a time. It ends no connection for silence: SealedTransport does.
class Transport {
 public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  // Nothing if every peer is in use.
  virtual std::optional<PeerId> Connect(Address address) = 0;
  // Those of them that it can connect to, as Connect takes them.
  virtual std::vector<Address> AddressesOf(const Endpoints& endpoints) { return endpoints.addresses; }

  // Takes in what has arrived, by a steady clock. Poll until nothing is left before the next call.
  virtual void Receive(Instant now) = 0;
  virtual std::optional<TransportEvent> Poll() = 0;

  // Queues a copy for Flush.
  virtual void Send(PeerId peer, Channel channel, Bytes bytes) = 0;
  virtual void Flush() = 0;

  // Until this is called, a peer that came in counts against its address's limit.
  virtual void Admit(PeerId peer) = 0;

  // Holds the peer's reliable messages, with their resends, to about this rate.
  virtual void Pace(PeerId peer, int kbit_per_second) = 0;

  // Tells the other side why. A Disconnected event follows, unless the peer had not connected yet.
  virtual void Disconnect(PeerId peer, DisconnectReason reason) = 0;

  // Blocks until something may have arrived.
  virtual void Wait(Duration limit) = 0;

  virtual Traffic TotalTraffic() const = 0;

  // What has come from one peer, with every header. It wraps.
  virtual uint32_t BytesFrom(PeerId peer) const = 0;

  // About how much has been sent to it again since the last call.
  virtual size_t TakeResentBytes(PeerId peer) = 0;
};

}  // namespace throng
