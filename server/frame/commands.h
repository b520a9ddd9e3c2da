// What the shards ask of the tick thread, and the bounded queue that carries it.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/abilities/request.h"
#include "common/base/ids.h"
#include "common/base/time.h"
#include "common/game/relevancy.h"
#include "common/movement/movement.h"
#include "common/values/edit.h"
#include "common/values/rpc.h"
#include "protocol/transport/disconnect_reason.h"

namespace throng {

// Whom a token was for. An anonymous player has no name and no claims.
struct Account {
  std::string name;
  Record claims;
  uint64_t login = 0;  // later ones have higher numbers
};

// These have a valid form, but their ids and values are a client's claims.
namespace command {

struct Join {
  std::shared_ptr<const Account> account;
};
struct Leave {
  DisconnectReason reason = DisconnectReason::kLeft;
};

// Between these two the player has no connection.
struct Suspend {};
struct Resume {};
struct ClaimPose {
  ActorId pawn;  // which the shard vouches for
  uint16_t step = 0;
  PoseClaim claim;
};
struct RequestAbility {
  ActorId pawn;  // likewise
  AbilityRequest request;
  Duration round_trip{};  // as the shard has measured it
};

}  // namespace command

struct Command {
  PlayerId from;
  std::variant<command::Join, command::Leave, command::Suspend, command::Resume, command::ClaimPose,
               command::RequestAbility, PackedEdit, RpcCall>
      body;
  ConnectionId connection;  // by which it came, if it came from the client
};

struct NumberedMove {
  // An input has only the checksum of its newest move, since an error lasts.
  static constexpr uint16_t kUnchecked = UINT16_MAX;

  MoveInput input;
  uint16_t number = 0;
  uint16_t checksum = 0;  // of the pawn after it, as the owner predicted
  // The client showed this frame, and time-sensitive montages this many frames later.
  uint16_t view_frame = 0;
  uint8_t view_lead = 0;
};

// Apart from the rest because there are so many.
struct MoveCommand {
  ActorId pawn;
  NumberedMove move;
};

// How far a client on an edge has come. The world keeps this, so that the player can resume if the edge dies.
struct ClientProgress {
  ConnectionId connection;
  int64_t handled = 0;  // of its reliable messages, with those that made the commands of the same batch
  FrameNumber settled;  // up to which it has all its notices
  Vec3 origin;          // of its view
  std::optional<RelevancyChange> change;  // that it has just asked for
};

struct CommandBatch {
  std::vector<Command> commands;
  std::vector<MoveCommand> moves;
  std::vector<ClientProgress> progress;
};

// From one shard to the tick thread. Each takes the lock once for a whole batch.
class CommandQueue {
 public:
  // A shard adds no more of either kind than Offer left room for, except this many reliable commands
  // of each client, so that a few clients cannot fill it for the rest.
  static constexpr size_t kCapacity = size_t{1} << 17;
  static constexpr size_t kReservedOfClient = 32;

  struct Room {
    size_t commands = kCapacity;
    size_t moves = kCapacity;
  };

  // Empties `batch` into the queue.
  Room Offer(CommandBatch& batch) {
    const std::scoped_lock lock(mutex_);
    MoveAll(batch.commands, waiting_.commands);
    MoveAll(batch.moves, waiting_.moves);
    MoveAll(batch.progress, waiting_.progress);
    return {kCapacity - std::min(kCapacity, waiting_.commands.size()),
            kCapacity - std::min(kCapacity, waiting_.moves.size())};
  }

  // Empties the queue into `batch`.
  void Drain(CommandBatch& batch) {
    const std::scoped_lock lock(mutex_);
    MoveAll(waiting_.commands, batch.commands);
    MoveAll(waiting_.moves, batch.moves);
    MoveAll(waiting_.progress, batch.progress);
  }

  void DrainMoves(CommandBatch& batch) {
    const std::scoped_lock lock(mutex_);
    MoveAll(waiting_.moves, batch.moves);
  }

 private:
  template <class T>
  static void MoveAll(std::vector<T>& from, std::vector<T>& to) {
    if (to.empty()) {
      to.swap(from);
      return;
    }
    to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
    from.clear();
  }

  std::mutex mutex_;
  CommandBatch waiting_;
};

// A shard's end of its queue.
struct CommandSender {
  CommandQueue queue;
  CommandBatch batch;
  CommandQueue::Room room;

  bool HasRoom() const { return batch.commands.size() < room.commands; }
  void Flush() { room = queue.Offer(batch); }
};

}  // namespace throng
