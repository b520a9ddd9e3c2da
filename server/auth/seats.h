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

#include "server/auth/seat_messages.h"
#include "server/frame/commands.h"
#include "server/frame/events.h"

namespace throng {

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
  // With no grace, no player can resume.
  Seats(int count, Duration grace) : count_(count), grace_(grace) {}

  // These serve the requests of seat_messages.h, and leave their answers for TakeAnswers.

  // False if the server is full. An account that has a seat already takes it over, even then.
  bool Take(ConnectionId connection, std::shared_ptr<const Account> account);
  void Refuse(ConnectionId connection, seat_answer::Evicted refusal);
  // Uses the ticket up, and has the seat wait for this connection.
  void Claim(ConnectionId connection, const message::Resume& resume);
  void Enter(ConnectionId connection);
  // Any connection may be closed, and more than once.
  void Close(ConnectionId connection, seat_request::Close close);

  // For the shards from the first up to the end. Seats are taken over here, so that the caller knows of it
  // before the world does.
  std::vector<SeatAnswer> TakeAnswers(uint16_t first_shard, uint16_t end_shard);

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
    bool claimant_may_enter = false;
    Instant taken_at;
    Instant deadline;  // while it has no connection
    bool has_entered = false;
    uint32_t resumes = 0;
    ActorId pawn;
    SeatProgress progress;
    // It is remembered for as long as the client may be trying to resume, so that the client learns why it
    // cannot.
    std::optional<Farewell> ending;
  };

  // These need the lock.
  std::map<PlayerId, Seat>::iterator Find(ConnectionId connection);
  void End(PlayerId player, Seat& seat, const Farewell& farewell);
  void Disconnect(Seat& seat);
  void Answer(ConnectionId connection, auto body) {
    SeatAnswer& answer = answers_[connection.shard].emplace_back();
    answer.connection = connection;
    answer.body = std::move(body);
  }
  void OfferToClaimant(const Seat& seat);
  bool TakeOver(SeatAnswer& answer);
  std::optional<Farewell> JudgeClaim(const message::Resume& resume) const;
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
  std::map<ConnectionId, PlayerId> players_;             // of the connections that have or claim a seat
  std::map<uint16_t, std::vector<SeatAnswer>> answers_;  // by shard
  std::vector<event::Dismissed> dismissals_;
  std::vector<Command> passages_;
};

}  // namespace throng
