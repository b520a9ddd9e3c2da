// One thread's share of the clients. It drives their connections, their messages and their replication, a
// frame at a time.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "protocol/messages/stream_messages.h"
#include "protocol/sealing/sealed_transport.h"
#include "protocol/transport/transport.h"
#include "server/frame/commands.h"
#include "server/net/connections.h"
#include "server/net/join_queue.h"
#include "server/net/load_gauge.h"
#include "server/net/message_handler.h"
#include "server/net/shard_reports.h"
#include "server/replication/frame_feed.h"
#include "server/replication/replicator.h"

namespace throng {

class Shard {
 public:
  // A shard that takes this many frames for each has lost a quarter of the foreground's rate, and sheds load.
  static constexpr double kMaxLoad = 4.0 / 3;
  // Joins are much work themselves, and that passes. So they are refused only beyond this.
  static constexpr double kMaxLoadForJoins = 2.5;

  // What the shards have in common.
  struct Shared {
    const GameTypes& game;
    Welcomes welcomes;
    const FrameFeed& feed;
    WorldAccess& world;
    KeyPair identity;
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

  // One that is cut off leaves the frames where they are.
  void AwaitFrame(Duration limit) const {
    feed_.Await(connections_.Status().is_cut_off ? kMaxFrame : next_frame_, limit);
  }

  // Tells every client why, and the seats that they have left. Later ones are turned away with the same
  // reason.
  void Close(DisconnectReason reason);
  bool HasConnections() const;
  size_t OpenConnections() const { return connections_.OpenCount(); }

  // Nothing unless it is playing.
  std::optional<ViewReport> ReportView(ConnectionId id) const;

  ShardStats Stats() const;

  CommandQueue& Commands() { return commands_.queue; }
  const ChannelBytes& BytesSent() const { return replicator_.BytesSent(); }

 private:
  Connections::Parts Parts() { return {transport_, world_, joins_, replicator_, commands_}; }

  uint16_t index_;
  SealedTransport transport_;
  const FrameFeed& feed_;
  WorldAccess& world_;
  JoinQueue joins_;
  Replicator replicator_;
  CommandSender commands_;
  Connections connections_{index_, Parts()};
  MessageHandler messages_{connections_, Parts()};

  Instant epoch_;
  FrameNumber next_frame_;
  FrameNumber flushed_before_;
  size_t replicated_ = 0;
  LoadGauge load_{kMaxLoad};
  LoadGauge join_load_{kMaxLoadForJoins};
};

}  // namespace throng
