// Decides who gets a seat. All shards share it.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "server/auth/seats.h"
#include "server/auth/token_checker.h"

namespace throng {

class Admission {
 public:
  Admission(Seats& seats, const AuthOptions& options);

  // The seats have the answer, if there is one.
  void Serve(SeatRequest request);

  TokenChecker& Tokens() { return tokens_; }

  // For good: no one else gets a seat.
  void Drain() { draining_ = true; }
  bool IsDraining() const { return draining_; }

 private:
  using Refusal = std::optional<seat_answer::Evicted>;

  Refusal Admit(ConnectionId connection, seat_request::Admit admit);
  Refusal Spend(ConnectionId connection, Token token);
  Refusal Seat(ConnectionId connection, Account account);

  Seats& seats_;
  TokenChecker tokens_;
  const std::function<double()> calendar_;
  const double started_;
  const size_t max_used_;
  std::atomic<bool> draining_ = false;

  std::mutex mutex_;
  uint64_t last_login_ = 0;
  std::set<Key> used_;  // hashes
  std::multimap<double, Key> expiries_;
  double forgotten_up_to_ = 0;
};

}  // namespace throng
