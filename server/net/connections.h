// A shard's connections: the stage that each has reached, from its handshake to its end, and its limits.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "common/base/rate_limit.h"
#include "protocol/sealing/sealed_transport.h"
#include "server/net/join_queue.h"
#include "server/net/round_trip_meter.h"
#include "server/net/shard_reports.h"
#include "server/net/world_access.h"
#include "server/replication/replicator.h"

namespace throng {

struct Connection {
  // Inputs beyond these are dropped, as are unreliable calls beyond the rate of the stream.
  static constexpr int kInputsPerSecond = 240;
  static constexpr int kInputBurst = 60;

  // And a client that sends more than this of the two together is flooding.
  static constexpr int kUnreliablePerSecond = 1000;
  static constexpr int kUnreliableBurst = 3000;

  // Of its messages. While an edge's way to the world is backlogged, a client that sends more is dropped.
  static constexpr int kKilobytesPerSecond = 32;
  static constexpr int kKilobyteBurst = 64;

  // It waits for the seats' answer while it is kAsking. From kDownloading to kPlaying it has a seat, and from
  // kEntering on a view. One that resumes is kClaiming until it has taken its seat over, and goes on from
  // kEntering.
  enum class Stage : uint8_t {
    kFree,
    kConnected,
    kAsking,
    kClaiming,
    kDownloading,
    kLoading,
    kQueued,
    kEntering,
    kPlaying,
    kParting,
    kClosing
  };

  ConnectionId id;
  Stage stage = Stage::kFree;
  bool wants_world = false;

  Instant loading_since;
  PlayerId player;
  std::string account;
  std::vector<Key> geometries;  // as its Hello said, while it is kAsking
  size_t download_bytes = 0;
  uint32_t kept = 0;     // as its Resume said
  uint32_t resumes = 0;  // of its player, with this one
  ViewId view{};
  Possession possession;
  std::optional<uint16_t> newest_move;
  RoundTripMeter round_trip;
  // Of its messages on the stream: how many have arrived, and how many were handled, some from early copies.
  int64_t arrived = 0;
  int64_t handled = 0;

  // Only on an edge.
  int64_t confirmed = 0;  // of those, by the world
  ClientProgress progress;
  RateLimit kilobytes{kKilobytesPerSecond, kKilobyteBurst};
  size_t uncounted_bytes = 0;
  std::shared_ptr<const EdgeDirectory> edges;  // that it has been sent

  RateLimit messages{kClientMessagesPerSecond, kClientMessageBurst};
  RateLimit inputs{kInputsPerSecond, kInputBurst};
  RateLimit calls{kClientMessagesPerSecond, kClientMessageBurst};
  RateLimit edits{kClientEditsPerSecond, kClientEditBurst};
  RateLimit unreliable{kUnreliablePerSecond, kUnreliableBurst};

  PeerId Peer() const { return static_cast<PeerId>(id.index); }
  bool IsOpen() const { return stage != Stage::kFree && stage < Stage::kParting; }
  bool IsPlaying() const { return stage == Stage::kPlaying; }
};

// Only this changes a connection's stage.
class Connections {
 public:
  // A farewell is repeated for this long, unless the client disconnects first.
  static constexpr Duration kPartingLimit = std::chrono::seconds(2);

  // What a connection holds a part of.
  struct Parts {
    SealedTransport& transport;
    WorldAccess& world;
    JoinQueue& joins;
    Replicator& replicator;
    CommandSender& commands;
  };

  Connections(uint16_t shard, const Parts& parts) : shard_(shard), parts_(parts) {}

  // Before each round of messages.
  void Begin(Instant now, FrameNumber next_frame);
  const WorldStatus& Status() const { return status_; }

  // Null unless it is open.
  Connection* Find(PeerId peer);
  Connection* Find(ConnectionId id);
  const Connection* Find(ConnectionId id) const;
  std::span<Connection> All() { return by_peer_; }
  std::span<const Connection> All() const { return by_peer_; }

  size_t OpenCount() const { return open_; }

  // In the order of a join.
  void Accept(PeerId peer);
  void Admit(Connection& connection, const message::Hello& hello);
  void Claim(Connection& connection, const message::Resume& resume);
  void AskForWorld(Connection& connection);
  void ServeDownloads(const CodedFrame& coded, int64_t frames);
  // With each frame's events, in order.
  void Follow(const FrameEvents& events);
  void TakeAnswers();

  // After each round of messages: lets those enter whose turn it is, and drops the evicted and the overdue.
  void Advance();

  void OnDisconnect(const TransportEvent& disconnect);
  void Drop(Connection& connection, DisconnectReason reason, const std::string& cause = {}) {
    Dismiss(connection, {reason}, cause);
  }

  // For a timeout, its player may resume.
  void Evict(Connection& connection, const Farewell& farewell, const std::string& cause = {});

  // Later connections are turned away with the same reason.
  void Close(DisconnectReason reason);

  const std::array<uint64_t, kDisconnectReasons>& Disconnects() const { return disconnects_; }

 private:
  using Stage = Connection::Stage;

  struct Parting {
    ConnectionId connection;
    Farewell farewell;
    Instant until;
    Instant next_copy;
  };

  Connection& At(PeerId peer);
  void Dismiss(Connection& connection, const Farewell& farewell, const std::string& cause);
  void RepeatFarewells();
  void Take(Connection& connection, const seat_answer::Admitted& admitted);
  void Take(Connection& connection, const seat_answer::Claimed& claimed);
  void Take(Connection& connection, seat_answer::TookOver& seat);
  void Take(Connection& connection, const seat_answer::Evicted& evicted) {
    Evict(connection, evicted.farewell, evicted.cause);
  }
  static void Take(Connection& connection, const seat_answer::Confirmed& confirmed) {
    connection.confirmed = confirmed.handled;
  }
  void Enter(Connection& connection);
  void ExpectView(Connection& connection, std::optional<Arrival::Resume> resume);
  void StartLoading(Connection& connection);
  void QueueEntry(Connection& connection);
  void ExpireLoading();
  void Warn(const Connection& connection, DisconnectReason reason, const std::string& cause);
  void Release(Connection& connection, DisconnectReason reason, bool may_resume);

  uint16_t shard_;
  Parts parts_;
  std::vector<Connection> by_peer_;
  std::map<PlayerId, PeerId> by_player_;  // from kEntering on
  std::vector<Parting> partings_;
  size_t open_ = 0;
  Instant now_;
  FrameNumber next_frame_;
  WorldStatus status_ = parts_.world.Status();
  Instant next_expiry_check_;
  std::optional<DisconnectReason> closed_;
  RateLimit warnings_{1, 10};
  std::array<uint64_t, kDisconnectReasons> disconnects_{};
};

}  // namespace throng
