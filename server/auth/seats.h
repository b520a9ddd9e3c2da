// Who has a seat, and by which connection. A player that loses its connection keeps its seat for a while, and
// can take it up again on any shard by showing its ticket. Any thread may use this.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "protocol/messages/stream_messages.h"
#include "server/frame/commands.h"
#include "server/frame/events.h"

namespace throng {

struct Handover;

struct SeatReport {
  enum class State : uint8_t { kLoading, kPlaying, kSuspended };

  PlayerId player;
  std::shared_ptr<const Account> account;
  State state{};
  ConnectionId connection;  // none while it is suspended
  ActorId pawn;
  Duration seated_for{};
};

class Seats {
 public:
  // A shard is to end this connection. For a timeout, the player has come back by another.
  struct Eviction {
    ConnectionId connection;
    Farewell farewell;
  };

  // What a player's next connection needs from its last.
  struct Progress {
    int64_t handled = 0;                 // of the client's reliable messages
    std::shared_ptr<Handover> handover;  // null if the player has not entered the world
  };

  struct Takeover {
    std::shared_ptr<const Account> account;
    Progress progress;
    uint32_t resumes = 0;  // as the world will count them
  };

  // With no grace, no player can resume.
  Seats(int count, Duration grace) : count_(count), grace_(grace) {}

  // The shards call these. Each first hands over the player's commands, so that the tick thread gets those
  // before what follows from the call.

  // Nothing if the server is full. An account that has a seat already takes it over, even then.
  std::optional<message::Ticket> Take(ConnectionId connection, std::shared_ptr<const Account> account);
  void Enter(PlayerId player);
  // The seat's connection has ended: for good, or so that another may follow.
  void Release(PlayerId player, DisconnectReason reason);
  void Suspend(PlayerId player, Progress progress);

  // Uses the ticket up, and has the seat wait for this connection. Returns why not, if it does not.
  std::optional<Farewell> Claim(ConnectionId connection, const message::Resume& resume);
  void Unclaim(PlayerId player, ConnectionId connection);
  // Nothing until the player's last connection has let go, or if a later one has claimed the seat.
  std::optional<Takeover> TakeOver(PlayerId player, ConnectionId connection);
  std::vector<Eviction> TakeEvictions(uint16_t shard);

  // The tick thread calls these, once a frame. `now` is the world's clock, which a stall does not advance.
  void Follow(const FrameEvents& events);
  std::vector<Command> TakePassages(Instant now);
  // Once the shards are closed.
  void EndAll(DisconnectReason reason);

  // Returns false if the player has no seat.
  bool End(PlayerId player, const Farewell& farewell);
  std::vector<SeatReport> Report() const;
  std::optional<SeatReport> Report(PlayerId player) const;

  bool AllowsResuming() const { return grace_ > Duration::zero(); }
  int Taken() const { return taken_; }  // with the suspended
  int Suspended() const;
  uint64_t Resumes() const { return resumes_; }

 private:
  struct Seat {
    std::shared_ptr<const Account> account;  // null once the seat is free again
    Key ticket{};
    ConnectionId connection;
    ConnectionId claimant;
    Instant taken_at;
    Instant deadline;  // while it has no connection
    bool has_entered = false;
    uint32_t resumes = 0;
    ActorId pawn;
    Progress progress;
    // It is remembered for as long as the client may be trying to resume, so that the client learns why it
    // cannot.
    std::optional<Farewell> ending;
  };

  // These need the lock.
  void End(PlayerId player, Seat& seat, const Farewell& farewell);
  void Disconnect(Seat& seat);
  void Free(PlayerId player, Seat& seat);
  void Enter(PlayerId player, Seat& seat);
  void SetDeadline(PlayerId player, Seat& seat, std::optional<Instant> deadline);
  void Expire();
  SeatReport ReportOf(PlayerId player, const Seat& seat) const;

  const int count_;
  const Duration grace_;
  std::atomic<int> taken_ = 0;

  std::atomic<uint64_t> resumes_ = 0;

  mutable std::mutex mutex_;
  Instant now_;
  int suspended_ = 0;
  std::map<PlayerId, Seat> seats_;
  std::map<std::string, PlayerId> logins_;
  std::set<std::pair<Instant, PlayerId>> deadlines_;
  std::map<uint16_t, std::vector<Eviction>> evictions_;  // by shard
  std::vector<event::Dismissed> dismissals_;
  std::vector<Command> passages_;
};

}  // namespace throng
