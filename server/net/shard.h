// One thread's share of the clients: it admits them, checks what they send, and streams the world to them.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "common/base/rate_limit.h"
#include "protocol/messages/state_messages.h"
#include "protocol/messages/stream_messages.h"
#include "protocol/sealing/sealed_transport.h"
#include "protocol/transport/transport.h"
#include "server/auth/admission.h"
#include "server/frame/commands.h"
#include "server/net/join_queue.h"
#include "server/net/load_gauge.h"
#include "server/net/round_trip_meter.h"
#include "server/net/shard_reports.h"
#include "server/replication/frame_feed.h"
#include "server/replication/replicator.h"

namespace throng {

class Shard {
 public:
  // Inputs beyond these are dropped, as are unreliable calls beyond the rate of the stream.
  static constexpr int kInputsPerSecond = 240;
  static constexpr int kInputBurst = 60;

  // And a client that sends more than this of the two together is flooding.
  static constexpr int kUnreliablePerSecond = 1000;
  static constexpr int kUnreliableBurst = 3000;

  // A shard that takes this many frames for each has lost a quarter of the foreground's rate, and sheds load.
  static constexpr double kMaxLoad = 4.0 / 3;
  // Joins are much work themselves, and that passes. So they are refused only beyond this.
  static constexpr double kMaxLoadForJoins = 2.5;

  // What the shards have in common.
  struct Shared {
    const GameDefinition& game;
    StreamMessage welcome;
    const FrameFeed& feed;
    Admission& admission;
    FrameNumber first_frame;
  };

  Shard(uint16_t index, Transport& transport, const Shared& shared);

  // Handles what has arrived, and passes commands on to the tick thread.
  void Receive(Instant now);

  // Queues each client's messages for the newest frame. Returns false if there is no new one.
  bool Replicate();

  // With the time that its thread has worked since the last frame.
  void NoteLoad(Duration work);

  // Sends whatever is queued.
  void Flush();

  void AwaitFrame(Duration limit) const { feed_.Await(next_frame_, limit); }

  // Tells every client why, and the tick thread that they have left. Later ones are turned away with the same
  // reason.
  void Close(DisconnectReason reason);
  bool HasConnections() const;

  // Those that have a seat, or just this one of them.
  std::vector<ClientReport> Clients(ConnectionId only = {}) const;

  // False, or nothing, if the client is gone. It has a view only while it plays.
  bool Kick(ConnectionId id);
  std::optional<ViewReport> ReportView(ConnectionId id) const;

  ShardStats Stats() const;

  CommandQueue& Commands() { return queue_; }
  const ChannelBytes& BytesSent() const { return replicator_.BytesSent(); }

 private:
  // From kDownloading on it has a seat, and from kEntering on the tick thread knows of it.
  enum class Stage : uint8_t {
    kFree,
    kConnected,
    kDownloading,
    kLoading,
    kQueued,
    kEntering,
    kPlaying,
    kClosing
  };

  struct Connection {
    ConnectionId id;
    Stage stage = Stage::kFree;
    bool wants_world = false;
    Instant opened;
    Instant loading_since;
    std::shared_ptr<const Account> account;  // while it has a seat
    ActorId pawn;
    std::optional<uint16_t> newest_move;
    RoundTripMeter round_trip;
    // Of its messages on the stream: how many have arrived, and how many were handled, some from early
    // copies.
    int64_t arrived = 0;
    int64_t handled = 0;
    RateLimit messages{kClientMessagesPerSecond, kClientMessageBurst};
    RateLimit inputs{kInputsPerSecond, kInputBurst};
    RateLimit calls{kClientMessagesPerSecond, kClientMessageBurst};

    RateLimit edits{kClientEditsPerSecond, kClientEditBurst};
    RateLimit unreliable{kUnreliablePerSecond, kUnreliableBurst};

    PeerId Peer() const { return static_cast<PeerId>(id.index); }
  };

  Stage StageOf(ConnectionId id) const;
  void Accept(PeerId peer);
  void OnDisconnect(const TransportEvent& disconnect);
  void Read(Connection& connection, Channel channel, Bytes bytes);
  void Handle(Connection& connection, const message::Hello& hello);
  void Handle(Connection& connection, const message::EnterWorld& enter);
  void Handle(Connection& connection, message::Edits writes);
  void Handle(Connection& connection, message::Call call);
  void Handle(Connection& connection, AbilityRequest request);
  void Handle(Connection& connection, const RelevancyChange& change);
  void Handle(Connection& connection, const message::Input& input);
  void TakeEarlyRequests(Connection& connection, const message::Input& input);
  void Forward(Connection& connection, Command command);
  void Admit(const event::Joined& join, const Frame& frame);
  void ServeDownloads(const CodedFrame& coded, int64_t frames);
  void StartLoading(Connection& connection);
  void QueueEntry(Connection& connection);
  void ForwardEntries();
  void ExpireLoading();
  void DropReplaced();
  void Warn(const Connection& connection, DisconnectReason reason, const std::string& cause);
  void Drop(Connection& connection, DisconnectReason reason, const std::string& cause = {});
  void Release(Connection& connection);

  uint16_t index_;
  SealedTransport transport_;
  const FrameFeed& feed_;
  Admission& admission_;
  JoinQueue joins_;
  std::vector<Connection> connections_;  // by PeerId
  Replicator replicator_;
  StateEncoder encoder_;

  CommandQueue queue_;
  CommandQueue::Room room_;
  CommandBatch batch_;
  std::map<ConnectionId, size_t> reserved_used_;  // since the queue last had room

  Instant now_;
  Instant epoch_;
  Instant next_expiry_check_;
  FrameNumber next_frame_;
  FrameNumber flushed_before_;
  LoadGauge load_{kMaxLoad};
  LoadGauge join_load_{kMaxLoadForJoins};
  std::optional<DisconnectReason> closed_;
  RateLimit warnings_{1, 10};
  std::array<uint64_t, kDisconnectReasons> disconnects_{};
};

}  // namespace throng
