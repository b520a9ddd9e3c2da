// All that a shard needs of the world besides its frames. The world is in the same process, or beyond a
// broker.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "server/auth/seat_messages.h"
#include "server/replication/encoding/coded_frame.h"

namespace throng {

// The Edges messages for an edge's clients. They differ in their order, so that clients that move spread out.
struct EdgeDirectory {
  std::vector<StreamMessage> messages;  // at least one
  bool must_move = false;

  const StreamMessage& For(ConnectionId connection) const {
    return messages[connection.index % messages.size()];
  }
};

struct WorldStatus {
  bool allows_resuming = false;
  bool is_overloaded = false;

  // The rest are only for an edge.
  std::shared_ptr<const EdgeDirectory> edges;
  Duration round_trip{};  // to the world
  // While this is so the shard falls silent, and takes no connection. Its clients then look for another edge.
  bool is_cut_off = false;
  bool is_draining = false;
  bool is_backlogged = false;              // on the way to the world
  std::optional<DisconnectReason> ending;  // of every connection, for good

  bool IsOnEdge() const { return edges != nullptr; }
};

// Any thread may use this.
class WorldAccess {
 public:
  WorldAccess() = default;
  WorldAccess(const WorldAccess&) = delete;
  WorldAccess& operator=(const WorldAccess&) = delete;
  virtual ~WorldAccess() = default;

  virtual WorldStatus Status() const = 0;

  virtual void Ask(SeatRequest request) = 0;
  // An answer is here no later than any frame that follows from it. The shard has sent the frames before
  // `next_frame`.
  virtual std::vector<SeatAnswer> TakeAnswers(uint16_t shard, FrameNumber next_frame) = 0;

  // For a suspended player, whose view has missed events.
  virtual void Abandon(PlayerId player) = 0;
};

}  // namespace throng
