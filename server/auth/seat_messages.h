// What a shard asks of the seats about one of its connections, and what it is told. They may be in another
// process.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "protocol/messages/stream_messages.h"
#include "server/auth/token.h"

namespace throng {

struct Handover;

// What a player's next connection needs from its last.
struct SeatProgress {
  int64_t handled = 0;                 // of the client's reliable messages
  std::shared_ptr<Handover> handover;  // null if the player has not entered the world
};

namespace seat_request {

struct Admit {
  std::string token;
  std::optional<Token> verified;  // by an edge that has token keys
};
struct Claim {
  message::Resume resume;
};
// It is the connection's turn to enter the world.
struct Enter {};
struct Close {
  DisconnectReason reason{};
  bool may_resume = false;
  SeatProgress progress;
};

}  // namespace seat_request

// The shard has first handed over the connection's commands, so the tick thread gets those before what
// follows from this.
struct SeatRequest {
  ConnectionId connection;
  std::variant<seat_request::Admit, seat_request::Claim, seat_request::Enter, seat_request::Close> body;
};

namespace seat_answer {

struct Admitted {
  message::Ticket ticket;
  std::string account;
};
struct Claimed {};
// To the Enter of a claimant, once the player's last connection has let go.
struct TookOver {
  std::string account;
  SeatProgress progress;
  uint32_t resumes = 0;  // as the world will count them
};
// At any time. For a timeout, the player has come back by another connection.
struct Evicted {
  Farewell farewell;
  std::string cause;  // for the log
};
// To an edge: the world has the commands of this many of the client's reliable messages.
struct Confirmed {
  int64_t handled = 0;
};

}  // namespace seat_answer

struct SeatAnswer {
  ConnectionId connection;
  std::variant<seat_answer::Admitted, seat_answer::Claimed, seat_answer::TookOver, seat_answer::Evicted,
               seat_answer::Confirmed>
      body;
};

}  // namespace throng
