// What an edge runs for one stay in a world: the shards of a whole server, with frames that are rebuilt
// instead of simulated.
#pragma once

#include <memory>
#include <span>

#include "server/cluster/edge/frame_mirror.h"
#include "server/cluster/edge/remote_world.h"
#include "server/net/shard.h"
#include "server/replication/encoding/frame_encoder.h"

namespace throng {

class EdgeServer {
 public:
  struct Setup {
    EdgeSlot slot{};
    message::Welcome welcome;
    KeyPair identity;
    bool allows_resuming = false;
    std::string region;
    Endpoints endpoints;
  };

  // One shard for each transport. They leave the transports alone until they first run.
  EdgeServer(Setup setup, const TokenChecker& tokens, std::span<Transport* const> transports,
             FrameNumber first_frame);

  // The link's thread calls these. The first two return false for what makes no sense.
  bool TakeKeyframe(const to_edge::Keyframe& keyframe);
  bool TakeFrame(FrameMessage message, to_edge::PrivatePart part, Duration clock_offset);
  bool TakeAnswers(std::vector<SeatAnswer> answers);
  void SetLink(Duration round_trip, bool is_cut_off, bool is_draining, bool is_backlogged);
  void End(DisconnectReason reason);
  // What the shards have for the world.
  to_world::Batch TakeBatch(std::vector<MoveCommand>& moves);
  std::vector<MoveCommand> TakeMoves();
  FrameNumber NextFrame() const { return next_frame_; }

  // Once its shards run no more, and before another server has the transports.
  void Retire();

  // Each belongs to one thread of its own.
  const std::vector<std::unique_ptr<Shard>>& Shards() const { return shards_; }

  // Any thread may call these. The first gives the place of the connection's shard, if it is one of these.
  std::optional<size_t> ShardOf(ConnectionId connection) const;
  WorldStatus Status() const { return world_.Status(); }
  const GameDefinition& Game() const { return *setup_.welcome.game; }
  const Key& PublicKey() const { return setup_.identity.public_key; }
  const FrameFeed& Feed() const { return feed_; }

 private:
  void ListEdges();

  const Setup setup_;
  FrameMirror mirror_{Game()};
  FrameEncoder encoder_{Game()};
  FrameFeed feed_;
  RemoteWorld world_;
  WorldStatus status_;
  std::vector<ListedEdge> edges_;
  FrameNumber next_frame_;
  std::vector<std::unique_ptr<Shard>> shards_;
};

}  // namespace throng
